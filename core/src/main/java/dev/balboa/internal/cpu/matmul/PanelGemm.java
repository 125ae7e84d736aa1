package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.Tensor;
import dev.balboa.ffi.OneDnn;
import dev.balboa.ffi.PanelProduct;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.PackedWeights;
import dev.balboa.internal.cpu.PackedWeights.Property;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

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

  private record Part(long row, long column, PanelProduct.Sizes sizes, PanelProduct product) {}

  private final Dense weights;
  private final PackedWeights packed;
  private final PanelProduct.Kind kind;
  private final long m;
  private final long n;
  private final long k;
  private final List<Part> parts = new ArrayList<>();

  /** The address of the dense weights, once a panel has needed it. */
  private long plain;

  private PanelGemm(Dense rows, Dense weights) {
    this.weights = weights;
    this.packed = PackedWeights.of(weights);
    this.kind = kindFor(weights);
    this.k = weights.size(-2);
    this.n = weights.size(-1);
    this.m = rows.shape().numElements() / k;
  }

  private static PanelProduct.Kind kindFor(Dense weights) {
    if (weights.dtype() != DType.INT8) {
      return PanelProduct.Kind.FLOATS;
    }
    return !OneDnn.hasAvx512()
            && PanelProduct.LARGEST_WEIGHT < -Byte.MIN_VALUE
            && PackedWeights.of(weights).has(Property.SMALL_SUMS, () -> haveSmallSums(weights))
        ? PanelProduct.Kind.BYTES_BY_CONVOLUTION
        : PanelProduct.Kind.BYTES;
  }

  private static boolean haveSmallSums(Dense weights) {
    long most = (1 << 24) / 255;
    try (Scope _ = Scope.open()) {
      return weights.size(0) * PanelProduct.LARGEST_WEIGHT <= most
          || weights.abs().sum(0).max().item() <= most;
    }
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

  private static boolean areSmall(Dense weights) {
    return PackedWeights.of(weights)
        .has(
            Property.SMALL_ELEMENTS,
            () ->
                Math.max(weights.max().item(), -weights.min().item())
                    <= PanelProduct.LARGEST_WEIGHT);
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
    if (kind != PanelProduct.Kind.FLOATS) {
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
    double term = kind == PanelProduct.Kind.FLOATS ? NANOS_PER_FLOAT_TERM : NANOS_PER_BYTE_TERM;
    return term * (rows + READING_ROWS) * n * k;
  }

  /** Returns the address of each part's packed panel. */
  private long[] panels(Workspace work) {

    Map<Panel, Long> addresses = new HashMap<>();
    long[] panels = new long[parts.size()];
    for (int i = 0; i < panels.length; i++) {
      Part part = parts.get(i);
      panels[i] =
          addresses.computeIfAbsent(
              new Panel(part.column(), part.product().panelLayout()),
              panel ->
                  packed.addressOf(
                      panel,
                      part.product().panelBytes(),
                      work,
                      address -> pack(part, address, work)));
    }
    return panels;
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
      long rowBytes = part.sizes().n() * Integer.BYTES;
      boolean isCopied = kind == PanelProduct.Kind.BYTES_BY_CONVOLUTION && part.sizes().n() < n;
      long sums = isCopied ? own.temporary(part.sizes().m() * rowBytes) : block;
      part.product()
          .run(
              rows + part.row() * k * weights.dtype().byteSize(),
              panel,
              sums,
              own.temporary(part.product().scratchBytes()));
      for (long row = 0; isCopied && row < part.sizes().m(); row++) {
        Memory.copy(sums + row * rowBytes, block + row * n * Integer.BYTES, rowBytes);
      }
    }
    epilogue.finish(block, part.sizes().m(), part.column(), part.sizes().n());
  }

  @Override
  public void close() {
    parts.forEach(part -> part.product().close());
  }
}
