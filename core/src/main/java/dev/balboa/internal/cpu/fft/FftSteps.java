package dev.balboa.internal.cpu.fft;

import dev.balboa.DType;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.TileKernel;
import dev.balboa.kernels.formula.Codelet;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The kernels from which transforms are made, in one float type. A complex operand is two. */
final class FftSteps {
  private static final PerType<FftSteps> ALL = new PerType<>(FftSteps::new);

  final DType type;
  final int size;

  /** Multiplies two complex numbers. */
  private final TileKernel multiply;

  /** Multiplies a real number by another. */
  final TileKernel scale;

  /** Takes a, b, c and a real f to {@code f (a + conj b) + c (a - conj b)}. */
  final TileKernel mix;

  /** Takes the real a, b and f to {@code f (a + b)} and {@code f (a - b)}. */
  final TileKernel mixEnds;

  private final Map<Integer, TileKernel> butterflies = new ConcurrentHashMap<>();

  private FftSteps(DType type) {
    this.type = type;
    this.size = type.byteSize();
    multiply = kernel("multiply", 4, x -> Complex.at(x, 0).times(Complex.at(x, 2)).parts());
    scale = kernel("scale", 2, x -> List.of(x.get(0).mul(x.get(1))));
    mix =
        kernel(
            "mix",
            7,
            x -> {
              Complex sum = new Complex(x.get(0).add(x.get(2)), x.get(1).sub(x.get(3)));
              Complex difference = new Complex(x.get(0).sub(x.get(2)), x.get(1).add(x.get(3)));
              return sum.times(x.get(6)).plus(difference.times(Complex.at(x, 4))).parts();
            });
    mixEnds =
        kernel(
            "mixEnds",
            3,
            x ->
                List.of(
                    x.get(0).add(x.get(1)).mul(x.get(2)), x.get(0).sub(x.get(1)).mul(x.get(2))));
  }

  static FftSteps of(DType type) {
    return ALL.get(type);
  }

  /**
   * Returns the transform of a few points, all of whose results but the first may get a twiddle.
   */
  TileKernel butterfly(int radix, boolean twiddles) {
    return butterflies.computeIfAbsent(
        twiddles ? radix : -radix,
        _ ->
            kernel(
                "butterfly" + radix,
                twiddles ? 4 * radix - 2 : 2 * radix,
                x -> {
                  Complex[] y =
                      transform(
                          IntStream.range(0, radix)
                              .mapToObj(j -> Complex.at(x, 2 * j))
                              .toArray(Complex[]::new));
                  return IntStream.range(0, radix)
                      .mapToObj(j ->
                          twiddles && j > 0 ? y[j].times(Complex.at(x, 2 * (radix + j - 1))) : y[j])
                      .flatMap(value -> value.parts().stream())
                      .toList();
                }));
  }

  private static Complex[] transform(Complex[] x) {
    if (x.length == 2) {
      return new Complex[] {x[0].plus(x[1]), x[0].minus(x[1])};
    } else if (x.length != 4) {
      return transformOdd(x);
    }
    Complex[] even = transform(new Complex[] {x[0], x[2]});
    Complex[] odd = transform(new Complex[] {x[1], x[3]});
    return new Complex[] {
      even[0].plus(odd[0]),
      even[1].minusTurned(odd[1]),
      even[0].minus(odd[0]),
      even[1].plusTurned(odd[1])
    };
  }

  /** The points j and -j have the same cosines, and opposite sines. */
  private static Complex[] transformOdd(Complex[] x) {
    int n = x.length;
    Complex[] sums = new Complex[n / 2 + 1];
    Complex[] differences = new Complex[n / 2 + 1];
    Complex[] y = new Complex[n];
    y[0] = x[0];
    for (int j = 1; j <= n / 2; j++) {
      sums[j] = x[j].plus(x[n - j]);
      differences[j] = x[j].minus(x[n - j]);
      y[0] = y[0].plus(sums[j]);
    }
    for (int k = 1; k <= n / 2; k++) {
      Complex cosines = x[0];
      Complex sines = differences[1].times(x[0].re().like(Roots.sin(k, n)));
      for (int j = 1; j <= n / 2; j++) {
        cosines = cosines.plusMultiple(sums[j], Roots.cos((long) j * k, n));
        sines = j == 1 ? sines : sines.plusMultiple(differences[j], Roots.sin((long) j * k, n));
      }
      y[k] = cosines.minusTurned(sines);
      y[n - k] = cosines.plusTurned(sines);
    }
    return y;
  }

  /** Writes the products of two complex operands at so many points. */
  void multiply(int points, int width, Signals target, Signals a, Signals b) {
    Signals.apply(
        multiply,
        points,
        width,
        target.real(),
        target.imaginary(),
        a.real(),
        a.imaginary(),
        b.real(),
        b.imaginary());
  }

  /** Returns a number as an operand that is the same everywhere. */
  Matrix constant(Workspace work, double value) {
    long address = work.temporary(size);
    if (size == Float.BYTES) {
      Memory.setFloat(address, (float) value);
    } else {
      Memory.setDouble(address, value);
    }
    return new Matrix(address, 0, 0);
  }

  private TileKernel kernel(String name, int inputs, UnaryOperator<List<Expr>> function) {
    Element element = Types.element(type);
    return TileKernel.of(name, Codelet.of(Collections.nCopies(inputs, element), element, function));
  }
}
