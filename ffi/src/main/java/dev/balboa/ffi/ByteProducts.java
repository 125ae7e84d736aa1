package dev.balboa.ffi;

import dev.balboa.ffi.bindings.Dnnl;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** oneDNN's product of bytes. */
final class ByteProducts {
  // Bits of dnnl_cpu_isa_t.
  private static final int AVX2_VNNI = 0x8;
  private static final int AVX512 = 0x20;
  private static final int AVX512_VNNI = 0x40;

  static final boolean ARE_EXACT =
      OneDnn.hasFastSgemm() && hasVnni(Dnnl.dnnl_get_effective_cpu_isa());

  private static final MemorySegment NO_OFFSET =
      Arena.ofAuto().allocate(Integer.BYTES, Integer.BYTES);

  private ByteProducts() {}

  private static boolean hasVnni(int isa) {
    return (isa & ((isa & AVX512) != 0 ? AVX512_VNNI : AVX2_VNNI)) != 0;
  }

  static void multiply(long m, long n, long k, long a, long b, long c, long ldc) {

    byte none = 0;
    int status =
        Dnnl.dnnl_gemm_u8s8s32(
            (byte) 'N',
            (byte) 'T',
            (byte) 'F',
            m,
            n,
            k,
            1,
            MemorySegment.ofAddress(a),
            k,
            none,
            MemorySegment.ofAddress(b),
            k,
            none,
            0,
            MemorySegment.ofAddress(c),
            ldc,
            NO_OFFSET);
    if (status != Dnnl.dnnl_success()) {
      Status.check(status, "multiply %s x %s by %s x %s bytes".formatted(m, k, k, n));
    }
  }
}
