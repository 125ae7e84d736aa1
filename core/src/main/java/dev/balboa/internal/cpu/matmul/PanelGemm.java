package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.PanelProduct;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.storage.Storage;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The product of some rows and a matrix of weights, by oneDNN, which keeps the weights' packed
 * panels for all threads and later calls. It takes uint8 and int8, or else float32. No size is 0.
 */
public final class PanelGemm implements AutoCloseable {
  /** A core does some 300 multiply-adds of bytes in a nanosecond, and a sixth as many of floats. */
  private static final double NANOS_PER_BYTE_TERM = 0.003;

  private static final double NANOS_PER_FLOAT_TERM = 0.018;

  /** More than two panels of floats are made only if each takes this long. */
  private static final double LONG_PANEL_NANOS = 100_000;

  /** oneDNN adds a whole dot product of floats in one chain, which loses digits if it is longer. */
  public static final int LONGEST_SUM = 4096;

  private static final int MOST_PANELS = 32;

  /** Reading the weights takes as long as so many rows of the product. */
  private static final int READING_ROWS = 8;

  /** oneDNN's kernels take so many columns at a time. */
  private static final int STEP = 64;

  /** Long operands are cut into blocks of this height, whose primitives serve every length. */
  private static final int BLOCK = 256;

  private record Panel(long column, Object layout) {}

  /**
   * A matrix's note of its packed panels. They are kept from its second use on, if there is room.
   */
  private record Packed(Map<Panel, Storage> panels) {}

  private record Part(long row, long column, PanelProduct.Sizes sizes, PanelProduct product) {}

  private final Dense weights;
  private final PanelProduct.Kind kind;
  private final long m;
  private final long n;
  private final long k;
  private final List<Part> parts = new ArrayList<>();

  /** The address of the dense weights, once a panel has needed it. */
  private long plain;

  private PanelGemm(Dense rows, Dense weights) {
    this.weights = weights;
    this.kind = weights.dtype() == DType.INT8 ? PanelProduct.Kind.BYTES : PanelProduct.Kind.FLOATS;
    this.k = weights.size(-2);
    this.n = weights.size(-1);
    this.m = rows.shape().numElements() / k;
  }

  /**
   * Returns whether this processor has an exact kernel for these int8 weights. Models for
   * processors without VNNI keep theirs to seven bits.
   */
  public static boolean takesBytes(Tensor weights) {
    return OneDnn.hasFastSgemm()
        && (PanelProduct.LARGEST_WEIGHT >= -Byte.MIN_VALUE
            || (weights instanceof Dense known && areSmall(known)));
  }

  /** Weights that have been packed have passed before. */
  private static boolean areSmall(Dense weights) {
    return weights.derived() instanceof Packed
        || Math.max(weights.max().item(), -weights.min().item()) <= PanelProduct.LARGEST_WEIGHT;
  }

  /**
   * Writes a new tensor of int32 or float32, or returns false if oneDNN does not take these sizes.
   */
  public static boolean tryRun(Dense result, Dense rows, Dense weights, Epilogue epilogue) {
    try (PanelGemm product = new PanelGemm(rows, weights);
        Workspace work = new Workspace()) {
      if (!product.lease()) {
        return false;
      }
      product.run(
          work.output(result), work.contiguous(rows, rows.dtype()), product.panels(work), epilogue);
      return true;
    }
  }

  private boolean lease() {
    long width = Math.ceilDiv(n, STEP * panelCount()) * STEP;
    for (long column = 0; column < n; column += width) {
      for (long row = 0; row < m; row += BLOCK) {
        PanelProduct.Sizes sizes =
            new PanelProduct.Sizes(
                kind, Math.min(BLOCK, m - row), Math.min(width, n - column), k, n);
        PanelProduct product = PanelProduct.of(sizes);
        if (product == null) {
          return false;
        }
        parts.add(new Part(row, column, sizes, product));
      }
    }
    return true;
  }

  /**
   * Sums of bytes are exact however they are divided. The panels of floats follow from the weights'
   * sizes alone, so that they serve every thread count and number of rows.
   */
  private long panelCount() {
    if (kind == PanelProduct.Kind.BYTES) {
      return Workers.count();
    }
    long steps = Math.ceilDiv(n, STEP);
    long count = 2;
    while (count < MOST_PANELS
        && nanos(READING_ROWS) / (2 * count) >= LONG_PANEL_NANOS
        && (steps % (2 * count) == 0 || steps >= 16 * count)) {
      count *= 2;
    }
    return count;
  }

  private double nanos(long rows) {
    double term = kind == PanelProduct.Kind.BYTES ? NANOS_PER_BYTE_TERM : NANOS_PER_FLOAT_TERM;
    return term * (rows + READING_ROWS) * n * k;
  }

  /** Returns the address of each part's packed panel. */
  private long[] panels(Workspace work) {
    Packed kept = weights.derived() instanceof Packed note ? note : null;
    if (kept == null) {
      weights.setDerived(new Packed(new ConcurrentHashMap<>()));
    }
    Map<Panel, Long> addresses = new HashMap<>();
    long[] panels = new long[parts.size()];
    for (int i = 0; i < panels.length; i++) {
      Part part = parts.get(i);
      panels[i] =
          addresses.computeIfAbsent(
              new Panel(part.column(), part.product().panelLayout()),
              panel -> addressOf(panel, part, kept, work));
    }
    return panels;
  }

  private long addressOf(Panel panel, Part part, @Nullable Packed kept, Workspace work) {
    long bytes = part.product().panelBytes();
    Storage copy = kept == null ? null : kept.panels().get(panel);
    if (copy == null) {
      if (kept == null || bytes <= Storage.LARGEST_ON_HEAP || !MemoryLimit.canSpare(bytes)) {
        long address = work.temporary(bytes);
        pack(part, address, work);
        return address;
      }
      copy = Storage.unscoped(bytes);
      pack(part, copy.address(), work);
      kept.panels().put(panel, copy);
    }
    work.hold(copy);
    return copy.address();
  }

  private void pack(Part part, long address, Workspace work) {
    plain = plain != 0 ? plain : work.contiguous(weights, weights.dtype());
    part.product().pack(plain + part.column() * weights.dtype().byteSize(), n, address);
  }

  private void run(long result, long rows, long[] panels, Epilogue epilogue) {
    Workers.split(
        parts.size(),
        nanos(m) / parts.size(),
        (first, last) -> {
          for (int i = (int) first; i < last; i++) {
            runPart(parts.get(i), result, rows, panels[i], epilogue);
          }
        });
  }

  private void runPart(Part part, long result, long rows, long panel, Epilogue epilogue) {
    long block = result + (part.row() * n + part.column()) * Integer.BYTES;
    try (Workspace own = new Workspace()) {
      part.product()
          .run(
              rows + part.row() * k * weights.dtype().byteSize(),
              panel,
              block,
              own.temporary(part.product().scratchBytes()));
    }
    epilogue.finish(block, part.sizes().m(), part.column(), part.sizes().n());
  }

  @Override
  public void close() {
    parts.forEach(part -> part.product().close());
  }
}
