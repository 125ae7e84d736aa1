package dev.balboa.internal.cpu.fft;

import dev.balboa.kernels.machine.Memory;
import dev.balboa.relocated.jtransforms.fft.DoubleFFT_1D;
import java.lang.foreign.MemorySegment;

/**
 * The four transforms, each with its kernel for one line of float64 values. The inverse ones divide
 * by the length.
 */
public enum FftKind {
  /** Complex to complex. */
  FFT,
  /** The inverse of {@link #FFT}. */
  IFFT,
  /** Real to the first {@code n / 2 + 1} complex values. */
  RFFT,
  /** The inverse of {@link #RFFT}. */
  IRFFT;

  /** Returns how many doubles the library works in. */
  int bufferLength(int n) {
    return this == FFT || this == IFFT ? 2 * n : n;
  }

  /**
   * Transforms one line.
   *
   * @param in the address of the real parts, and of the imaginary ones if there are any
   * @param out likewise
   */
  void run(DoubleFFT_1D plan, double[] buffer, long[] in, long[] out) {
    switch (this) {
      case FFT, IFFT -> {
        interleave(buffer, in[0], in[1]);
        if (this == FFT) {
          plan.complexForward(buffer);
        } else {
          plan.complexInverse(buffer, true);
        }
        separate(buffer, out[0], out[1]);
      }
      case RFFT -> {
        MemorySegment line = MemorySegment.ofArray(buffer);
        line.copyFrom(Memory.segment(in[0], line.byteSize()));
        plan.realForward(buffer);
        unpack(buffer, out[0], out[1]);
      }
      case IRFFT -> {
        pack(buffer, in[0], in[1]);
        plan.realInverse(buffer, true);
        MemorySegment line = MemorySegment.ofArray(buffer);
        Memory.segment(out[0], line.byteSize()).copyFrom(line);
      }
    }
  }

  /**
   * Half a spectrum fits {@code n} doubles. The first bin is real, and its imaginary slot holds the
   * part of the last bin that has no other: the real one for even {@code n}, where that bin is real
   * too, and otherwise the imaginary one.
   */
  private static void unpack(double[] buffer, long real, long imaginary) {
    int n = buffer.length;
    long last = (long) (n / 2) * Double.BYTES;
    separate(buffer, real, imaginary);
    Memory.setDouble(real + last, n % 2 == 0 ? buffer[1] : buffer[n - 1]);
    Memory.setDouble(imaginary + last, n % 2 == 0 || n == 1 ? 0 : buffer[1]);
    Memory.setDouble(imaginary, 0);
  }

  private static void pack(double[] buffer, long real, long imaginary) {
    int n = buffer.length;
    long last = (long) (n / 2) * Double.BYTES;
    interleave(buffer, real, imaginary);
    buffer[n % 2 == 0 ? 1 : n - 1] = Memory.getDouble(real + last);
    if (n % 2 == 1 && n > 1) {
      buffer[1] = Memory.getDouble(imaginary + last);
    }
  }

  private static void interleave(double[] buffer, long real, long imaginary) {
    for (int i = 0; i < buffer.length / 2; i++) {
      buffer[2 * i] = Memory.getDouble(real + (long) i * Double.BYTES);
      buffer[2 * i + 1] = Memory.getDouble(imaginary + (long) i * Double.BYTES);
    }
  }

  private static void separate(double[] buffer, long real, long imaginary) {
    for (int i = 0; i < buffer.length / 2; i++) {
      Memory.setDouble(real + (long) i * Double.BYTES, buffer[2 * i]);
      Memory.setDouble(imaginary + (long) i * Double.BYTES, buffer[2 * i + 1]);
    }
  }
}
