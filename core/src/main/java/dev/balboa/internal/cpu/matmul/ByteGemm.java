package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.ffi.PanelProduct;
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
 * The product of rows of uint8 and a matrix of int8, by oneDNN. The sums are exact, however the
 * workers divide them. No size is 0.
 */
public final class ByteGemm implements AutoCloseable {
  /** A core does some 300 multiply-adds of bytes in a nanosecond. */
  private static final double NANOS_PER_TERM = 0.003;

  /** Reading the weights takes as long as so many rows of the product. */
  private static final int READING_ROWS = 8;

  /** oneDNN's kernels take so many columns at a time. */
  private static final int STEP = 64;

  /** Long operands are cut into blocks of this height, whose primitives serve every length. */
  private static final int BLOCK = 256;

  private record Panel(long column, Object layout) {}

  /** A matrix's note of its packed panels. They are kept from its second use on. */
  private record Packed(Map<Panel, Storage> panels) {}

  private record Part(long row, long column, PanelProduct product) {}

  private final Dense weights;
  private final long m;
  private final long n;
  private final long k;
  private final List<Part> parts = new ArrayList<>();

  /** The address of the dense weights, once a panel has needed it. */
  private long plain;

  private ByteGemm(Dense rows, Dense weights) {
    this.weights = weights;
    this.k = weights.size(0);
    this.n = weights.size(1);
    this.m = rows.shape().numElements() / k;
  }

  /** Returns whether this processor has an exact kernel. */
  public static boolean isAvailable() {
    return PanelProduct.isAvailable();
  }

  /** Writes a new int32 tensor, or returns false if oneDNN does not take these sizes. */
  public static boolean tryRun(Dense result, Dense rows, Dense weights) {
    try (ByteGemm product = new ByteGemm(rows, weights);
        Workspace work = new Workspace()) {
      if (!product.lease()) {
        return false;
      }
      product.run(work.output(result), work.contiguous(rows, DType.UINT8), product.panels(work));
      return true;
    }
  }

  private boolean lease() {
    long width = Math.ceilDiv(n, (long) STEP * Workers.count()) * STEP;
    for (long column = 0; column < n; column += width) {
      for (long row = 0; row < m; row += BLOCK) {
        PanelProduct product =
            PanelProduct.of(
                new PanelProduct.Sizes(
                    Math.min(BLOCK, m - row), Math.min(width, n - column), k, n));
        if (product == null) {
          return false;
        }
        parts.add(new Part(row, column, product));
      }
    }
    return true;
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
    if (kept == null || bytes <= Storage.LARGEST_ON_HEAP) {
      long address = work.temporary(bytes);
      pack(part, address, work);
      return address;
    }
    Storage copy = kept.panels().get(panel);
    if (copy == null) {
      copy = Storage.unscoped(bytes);
      pack(part, copy.address(), work);
      kept.panels().put(panel, copy);
    }
    work.hold(copy);
    return copy.address();
  }

  private void pack(Part part, long address, Workspace work) {
    plain = plain != 0 ? plain : work.contiguous(weights, DType.INT8);
    part.product().pack(plain + part.column(), n, address);
  }

  private void run(long result, long rows, long[] panels) {
    Workers.split(
        parts.size(),
        NANOS_PER_TERM * (m + READING_ROWS) * n * k / parts.size(),
        (first, last) -> {
          for (int i = (int) first; i < last; i++) {
            Part part = parts.get(i);
            try (Workspace own = new Workspace()) {
              part.product()
                  .run(
                      rows + part.row() * k,
                      panels[i],
                      result + (part.row() * n + part.column()) * Integer.BYTES,
                      own.temporary(part.product().scratchBytes()));
            }
          }
        });
  }

  @Override
  public void close() {
    parts.forEach(part -> part.product().close());
  }
}
