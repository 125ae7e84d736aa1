package dev.balboa;

import dev.balboa.internal.transform.batching.RowAxes;
import dev.balboa.internal.transform.batching.Vmap;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Where the rows of a {@link Balboa#vmap(java.util.function.Function, MapAxes) vmap} lie in each
 * tensor of its input and output. It is immutable: each method returns a changed copy.
 *
 * <p>A path is the keys that lead to a tensor or a subtree, joined with slashes, such as {@code
 * "layers/0/w"}. It covers all that lies below it, unless a longer path says otherwise. A negative
 * axis counts from the end of the tensor that has the rows.
 *
 * {@snippet :
 * record Example(Params params, Tensor x, Tensor label) {}
 * vmap((Example e) -> loss(e), MapAxes.leading().shared("params").input("x", -1))
 * }
 */
public final class MapAxes {
  private static final MapAxes LEADING = of(0, 0);

  private final RowAxes inputs;
  private final RowAxes outputs;

  private MapAxes(RowAxes inputs, RowAxes outputs) {
    this.inputs = inputs;
    this.outputs = outputs;
  }

  /** Returns the usual choice: the rows lie along axis 0 of every input and output. */
  public static MapAxes leading() {
    return LEADING;
  }

  /** Returns one axis for the rows of every input, and one for those of every output. */
  public static MapAxes of(int inputAxis, int outputAxis) {
    return new MapAxes(RowAxes.of(inputAxis), RowAxes.of(outputAxis));
  }

  /** Sets the axis along which the inputs at a path have their rows. */
  public MapAxes input(String path, int axis) {
    return new MapAxes(inputs.with(path, OptionalInt.of(axis)), outputs);
  }

  /** Marks the inputs at some paths as having no rows: every row sees the whole of them. */
  public MapAxes shared(String... paths) {
    RowAxes changed = inputs;
    for (String path : paths) {
      changed = changed.with(path, OptionalInt.empty());
    }
    return new MapAxes(changed, outputs);
  }

  /** Sets the axis along which the outputs at a path get their rows. */
  public MapAxes output(String path, int axis) {
    return new MapAxes(inputs, outputs.with(path, OptionalInt.of(axis)));
  }

  <I, O> O apply(Function<I, O> function, I input) {
    return new Vmap(inputs, outputs).run(function, input);
  }

  @Override
  public String toString() {
    return "MapAxes[inputs=%s, outputs=%s]".formatted(inputs, outputs);
  }
}
