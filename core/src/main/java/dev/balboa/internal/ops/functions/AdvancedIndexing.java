package dev.balboa.internal.ops.functions;

import dev.balboa.Balboa;
import dev.balboa.DType;
import dev.balboa.Index;
import dev.balboa.InvalidShapeException;
import dev.balboa.Tensor;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.RuntimeCheck;
import dev.balboa.internal.ops.indexing.DynamicSlice;
import dev.balboa.internal.ops.indexing.ResolveIndices;
import dev.balboa.internal.ops.indexing.Scatter;
import dev.balboa.internal.ops.indexing.SliceUpdate;
import dev.balboa.internal.ops.indexing.Subscript;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Size;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Spec;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.index.At;
import dev.balboa.internal.tensor.index.Ellipsis;
import dev.balboa.internal.tensor.index.NewAxis;
import dev.balboa.internal.tensor.index.Pick;
import dev.balboa.internal.tensor.index.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The elements that any mix of indices selects, under NumPy's rules, to be read or replaced.
 *
 * <p>It works in three steps, each of which may be missing: the windows cut a block, the slices
 * take a view of that, and the index tensors gather from the view.
 */
public final class AdvancedIndexing {
  private final String op;
  private final Tensor whole;
  private final List<Index> slices = new ArrayList<>();
  private final Map<Integer, Window> windows = new TreeMap<>();
  private final List<Gathering.Part> picks = new ArrayList<>();
  private int axis;
  private int viewAxis;

  /** Checks the indices against a tensor. */
  public AdvancedIndexing(String op, Tensor whole, List<Index> indices) {
    this.op = op;
    this.whole = Dispatch.usable(op, whole);
    int spare = spareAxes(indices);
    // Beside an index tensor, a plain position counts as one too.
    boolean gathers = indices.stream().anyMatch(Pick.class::isInstance);
    for (int place = 0; place < indices.size(); place++) {
      switch (indices.get(place)) {
        case Ellipsis _ -> keepAxes(spare);
        case At(long position) when gathers -> pick(place, Balboa.tensor(position));
        case Pick pick when pick.isMask() -> mask(place, pick.tensor());
        case Pick pick -> pick(place, pick.tensor());
        case Window window -> {
          windows.put(axis, window);
          keepAxes(1);
        }
        case Index index -> add(index);
      }
    }
    keepAxes(whole.rank() - axis);
  }

  /** Returns the selected elements. */
  public Tensor get() {
    boolean onlyPicks = (!picks.isEmpty() || !windows.isEmpty()) && takesAll();
    Tensor view = onlyPicks ? block() : new Subscript(slices).call(block());
    return picks.isEmpty() ? view : new Gathering(op, view, picks).get();
  }

  private boolean takesAll() {
    return slices.stream().allMatch(Index.all()::equals);
  }

  /** Returns the whole tensor with the selected elements combined with some values. */
  public Tensor update(Scatter.Mode mode, Tensor values) {
    Tensor block = block();
    Subscript subscript = new Subscript(slices);
    Tensor view = takesAll() ? block : subscript.call(block);
    Tensor changed = updateView(view, mode, inOwnType(values));
    if (!takesAll()) {
      changed = new SliceUpdate(subscript).call(block, changed);
    }
    return windows.isEmpty()
        ? changed
        : new SliceUpdate(new DynamicSlice()).call(whole, changed, starts(), sizes());
  }

  private Tensor updateView(Tensor view, Scatter.Mode mode, Tensor values) {
    if (picks.isEmpty()) {
      return mode.combine(view, fit(op, values, view.shapeTensor()));
    }
    Gathering.Part first = picks.getFirst();
    int fromEnd = view.rank() - first.axis() - first.axes() + 1;
    boolean sameForAll = values.rank() < fromEnd || values.shape().size(-fromEnd) == 1;
    return picks.size() == 1 && first.isMask() && sameForAll
        ? updateWhere(view, first, mode, values)
        : new Gathering(op, view, picks).update(mode, values);
  }

  /**
   * Gives the same values to all that a mask selects. No shape then depends on how many that is, so
   * the mask may differ between the rows of a {@code vmap}.
   */
  private Tensor updateWhere(Tensor view, Gathering.Part mask, Scatter.Mode mode, Tensor values) {
    int end = mask.axis() + mask.axes();
    List<Size> sizes = Sizes.of(view);
    sizes.subList(mask.axis(), end).clear();
    sizes.add(mask.axis(), Size.of(1));
    Tensor fitted = fit(op, values, Sizes.vector(sizes));
    sizes.addAll(mask.axis(), Collections.nCopies(mask.axes() - 1, Size.of(1)));
    Tensor spread = Reshape.to(fitted, sizes).broadcastTo(view.shapeTensor());

    List<Size> maskSizes = Sizes.of(mask.index());
    maskSizes.addAll(Collections.nCopies(view.rank() - end, Size.of(1)));
    return Balboa.where(Reshape.to(mask.index(), maskSizes), mode.combine(view, spread), view);
  }

  /**
   * Broadcasts values to the sizes of a selection. As in NumPy, leading axes of size 1 may be
   * spare.
   */
  static Tensor fit(String op, Tensor values, Tensor sizes) {
    Tensor fitted = values;
    while (fitted.rank() > sizes.size(0) && fitted.shape().size(0) == 1) {
      fitted = fitted.squeeze(0);
    }
    try {
      return Broadcast.to(fitted, sizes);
    } catch (InvalidShapeException e) {
      throw new InvalidShapeException(
          "%s: cannot broadcast the values %s to the selection's shape %s."
              .formatted(op, Spec.of(values), Sizes.shape(op, sizes)));
    }
  }

  /** NumPy would drop a float's fraction here, and wrap an integer, without a word. */
  private Tensor inOwnType(Tensor values) {
    DType own = whole.dtype();
    DType given = Dispatch.usable(op, values).dtype();
    if ((given.isFloating() && !Types.isInexact(own))
        || (given.isComplex() && !own.isComplex())
        || (own == DType.BOOL && given != DType.BOOL)) {
      throw new IllegalArgumentException(
          "%s: cannot put %s into %s. Cast one of them first."
              .formatted(op, Spec.of(values), Spec.of(whole)));
    }
    Tensor cast = values.cast(own);
    if (!own.isInteger() || given.canCast(own)) {
      return cast;
    }
    String complaint =
        "a value is out of range for " + own + ". Cast the tensor to a type that holds it";
    return RuntimeCheck.that(op, cast.eq(values), complaint, cast);
  }

  private int spareAxes(List<Index> indices) {
    int consumed = 0;
    int ellipses = 0;
    for (Index index : indices) {
      switch (index) {
        case Ellipsis _ -> ellipses++;
        case NewAxis _ -> {}
        case Pick pick when pick.isMask() -> consumed += pick.tensor().rank();
        default -> consumed++;
      }
    }
    if (ellipses > 1) {
      throw new IllegalArgumentException(op + ": " + indices + " has more than one ellipsis.");
    }
    if (consumed > whole.rank()) {
      throw new IndexOutOfBoundsException(
          "%s: %s indexes %s axes, but %s has %s."
              .formatted(op, indices, consumed, Spec.of(whole), whole.rank()));
    }
    return whole.rank() - consumed;
  }

  private void add(Index index) {
    slices.add(index);
    axis += index instanceof NewAxis ? 0 : 1;
    viewAxis += index instanceof At ? 0 : 1;
  }

  private void keepAxes(int count) {
    for (int i = 0; i < count; i++) {
      add(Index.all());
    }
  }

  private void pick(int place, Tensor indices) {
    picks.add(
        new Gathering.Part(place, viewAxis, 1, ResolveIndices.along(op, indices, whole, axis)));
    keepAxes(1);
  }

  private void mask(int place, Tensor mask) {
    int rank = Dispatch.usable(op, mask).rank();
    if (!mask.shape().isCompatibleWith(whole.shape().slice(axis, axis + rank))) {
      throw new InvalidShapeException(
          "%s: the mask %s does not match %s from axis %s on."
              .formatted(op, Spec.of(mask), Spec.of(whole), axis));
    }
    Tensor covered = Subscript.along(whole.shapeTensor(), 0, Index.slice(axis, axis + rank));
    Tensor checked =
        RuntimeCheck.that(
            op, mask.shapeTensor().eq(covered), "a mask must match the axes that it indexes", mask);
    picks.add(new Gathering.Part(place, viewAxis, Math.max(rank, 1), checked));
    if (rank == 0) {
      add(Index.newAxis());
    }
    keepAxes(rank);
  }

  private Tensor block() {
    return windows.isEmpty() ? whole : DynamicSlice.apply(whole, starts(), sizes());
  }

  private Tensor starts() {
    List<Size> starts = new ArrayList<>(Collections.nCopies(whole.rank(), Size.of(0)));
    windows.forEach((at, window) -> {
      Tensor start = window.start().cast(DType.INT64);
      Tensor wrapped =
          Balboa.where(window.start().lt(0), start.add(Size.of(whole, at).tensor()), start);
      starts.set(at, Size.of(wrapped));
    });
    return Sizes.vector(starts);
  }

  private Tensor sizes() {
    List<Size> sizes = Sizes.of(whole);
    windows.forEach((at, window) -> sizes.set(at, Size.of(window.length())));
    return Sizes.vector(sizes);
  }
}
