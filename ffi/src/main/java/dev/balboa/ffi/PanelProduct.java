package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A lease on the product of some rows and a panel of weights, which is packed once for many
 * products. Several threads may use it at once, each with its own scratch memory.
 */
public final class PanelProduct implements AutoCloseable {
  /** The types of a product. */
  public enum Kind {
    /**
     * Rows of uint8 and weights of int8, whose int32 sums are exact up to {@link #LARGEST_WEIGHT}.
     */
    BYTES,
    /**
     * As {@link #BYTES}, but the result must be dense, and sums are exact only up to 2 to the 24.
     * With AVX2 alone it is up to twice as quick, since only oneDNN's convolution keeps bytes
     * packed.
     */
    BYTES_BY_CONVOLUTION,

    /** Float32 throughout. */
    FLOATS;

    private int typeOr(int ofBytes) {
      return this == FLOATS ? Dnnl.dnnl_f32() : ofBytes;
    }
  }

  /**
   * The types and sizes of a product. Its left operand is dense.
   *
   * @param kind the types
   * @param m the result's rows
   * @param n the result's columns
   * @param k the inner size
   * @param resultStride the distance in elements between the result's rows
   */
  public record Sizes(Kind kind, long m, long n, long k, long resultStride) {}

  private record Key(Sizes sizes) implements PrimitiveCache.Key {}

  private record PackingKey(Kind kind, Layout packed, long rowStride)
      implements PrimitiveCache.Key {}

  // Bits of dnnl_cpu_isa_t.
  private static final int AVX2_VNNI = 0x8;

  private static final int AVX512_VNNI = 0x40;

  /**
   * The largest magnitude of an int8 weight whose sums are exact on this processor. Without VNNI
   * instructions, oneDNN adds pairs of products in 16 bits, which hold no more than 2 x 255 x 64.
   */
  public static final int LARGEST_WEIGHT =
      OneDnn.hasFastSgemm() && hasVnni(Dnnl.dnnl_get_effective_cpu_isa()) ? 128 : 64;

  private final Sizes sizes;
  private final Lease lease;

  private PanelProduct(Sizes sizes, Lease lease) {
    this.sizes = sizes;
    this.lease = lease;
  }

  private static boolean hasVnni(int isa) {
    return (isa & (OneDnn.hasAvx512() ? AVX512_VNNI : AVX2_VNNI)) != 0;
  }

  /**
   * Leases a product. Returns null if oneDNN has no such kernel for packed weights of these sizes.
   */
  public static @Nullable PanelProduct of(Sizes sizes) {
    Lease lease =
        OneDnn.hasFastSgemm() && fits(sizes)
            ? PrimitiveCache.SHARED.lease(new Key(sizes), descriptors -> create(sizes, descriptors))
            : null;
    return lease == null ? null : new PanelProduct(sizes, lease);
  }

  private static boolean fits(Sizes sizes) {
    return Descriptors.fits(new long[] {sizes.m(), Math.max(sizes.k(), sizes.resultStride())})
        && Descriptors.fits(new long[] {sizes.k(), sizes.n()});
  }

  private static Optional<Primitive> create(Sizes sizes, Descriptors descriptors) {
    return (sizes.kind() == Kind.BYTES_BY_CONVOLUTION
            ? planConvolution(sizes, descriptors)
            : planProduct(sizes, descriptors))
        .map(planned ->
            new Primitive(
                planned, Dnnl.DNNL_ARG_SRC(), Dnnl.DNNL_ARG_WEIGHTS(), Dnnl.DNNL_ARG_DST()));
  }

  /** The rows are the cells of a signal, and the filter has one tap. */
  private static Optional<MemorySegment> planConvolution(Sizes sizes, Descriptors descriptors) {
    long m = sizes.m();
    long n = sizes.n();
    long k = sizes.k();
    WindowArrays windows = WindowArrays.of(List.of(new WindowAxis(m, m, 1, 1, 1, 0)), descriptors);
    MemorySegment rows =
        descriptors.strided(Dnnl.dnnl_u8(), new long[] {1, k, m}, new long[] {m * k, 1, k});
    MemorySegment panel = descriptors.anyLayout(Dnnl.dnnl_s8(), new long[] {n, k, 1});
    MemorySegment result =
        descriptors.strided(Dnnl.dnnl_s32(), new long[] {1, n, m}, new long[] {m * n, 1, n});
    return descriptors
        .operation(out ->
            Dnnl.dnnl_convolution_forward_primitive_desc_create(
                out,
                Engine.CPU,
                Dnnl.dnnl_forward_inference(),
                Dnnl.dnnl_convolution_direct(),
                rows,
                panel,
                MemorySegment.NULL,
                result,
                windows.strides(),
                windows.gaps(),
                windows.padBefore(),
                windows.padAfter(),
                Engine.ATTRIBUTES))
        .filter(planned -> !Descriptors.implementation(planned).contains("ref"));
  }

  private static Optional<MemorySegment> planProduct(Sizes sizes, Descriptors descriptors) {
    MemorySegment rows =
        descriptors.strided(
            sizes.kind().typeOr(Dnnl.dnnl_u8()),
            new long[] {sizes.m(), sizes.k()},
            new long[] {sizes.k(), 1});
    MemorySegment panel =
        descriptors.anyLayout(
            sizes.kind().typeOr(Dnnl.dnnl_s8()), new long[] {sizes.k(), sizes.n()});
    MemorySegment result =
        descriptors.strided(
            sizes.kind().typeOr(Dnnl.dnnl_s32()),
            new long[] {sizes.m(), sizes.n()},
            new long[] {sizes.resultStride(), 1});
    return descriptors
        .operation(out ->
            Dnnl.dnnl_matmul_primitive_desc_create(
                out, Engine.CPU, rows, panel, MemorySegment.NULL, result, Engine.ATTRIBUTES))
        .filter(planned -> isQuick(sizes.kind(), Descriptors.implementation(planned)));
  }

  /**
   * With AVX2 alone, bytes have only the general product, which is still twice as quick as floats.
   */
  private static boolean isQuick(Kind kind, String implementation) {
    return implementation.startsWith("brg")
        || (kind == Kind.BYTES && implementation.equals("gemm:jit"));
  }

  /** Returns the scratch memory that one {@link #run} needs, which may be none. */
  public long scratchBytes() {
    return lease.primitive().scratchBytes();
  }

  /** Returns the size of a packed panel, which may be padded beyond that of a plain one. */
  public long panelBytes() {
    return layout().bytes();
  }

  /**
   * Returns a value that is equal for products whose packed panels are interchangeable. It outlives
   * the lease.
   */
  public Object panelLayout() {
    return layout();
  }

  /**
   * Copies a panel, whose dense rows lie so many elements apart, into the layout that {@link #run}
   * takes.
   */
  public void pack(long plain, long rowStride, long packed) {
    Reorder.run(
        new PackingKey(sizes.kind(), layout(), rowStride),
        descriptors ->
            Reorder.create(
                descriptors,
                plainPanel(rowStride, descriptors),
                lease.primitive().describe(Dnnl.DNNL_ARG_WEIGHTS())),
        plain,
        packed);
  }

  private MemorySegment plainPanel(long rowStride, Descriptors descriptors) {
    int type = sizes.kind().typeOr(Dnnl.dnnl_s8());
    return sizes.kind() == Kind.BYTES_BY_CONVOLUTION
        ? descriptors.strided(
            type, new long[] {sizes.n(), sizes.k(), 1}, new long[] {1, rowStride, 1})
        : descriptors.strided(type, new long[] {sizes.k(), sizes.n()}, new long[] {rowStride, 1});
  }

  /** Overwrites the result. */
  public void run(long rows, long packed, long result, long scratch) {
    lease.primitive().run(rows, packed, result, scratch);
  }

  /** Returns the lease. Closing again does nothing. */
  @Override
  public void close() {
    lease.close();
  }

  private Layout layout() {
    return lease.primitive().layout(Dnnl.DNNL_ARG_WEIGHTS());
  }
}
