package dev.balboa.loaders;

import static dev.balboa.Balboa.complex;
import static dev.balboa.DType.COMPLEX128;
import static dev.balboa.DType.COMPLEX64;
import static dev.balboa.DType.FLOAT32;
import static dev.balboa.loaders.OpRow.fixed;
import static dev.balboa.loaders.OpRow.floats;
import static dev.balboa.loaders.OpRow.ints;
import static dev.balboa.loaders.OpRow.op;

import dev.balboa.Tensor;
import dev.balboa.fft.Fft;
import dev.balboa.testing.Expect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Ops on complex numbers. */
final class ComplexLoaderRows {
  private static final Tensor X = floats(2, 4, 6);
  private static final Tensor Z = complex(X, X.flip(0, 2).mul(0.7));

  private ComplexLoaderRows() {}

  static List<OpRow> all() {
    List<OpRow> rows = new ArrayList<>();
    Stream.of(
            "Real",
            "Imag",
            "ComplexAbs",
            "Angle",
            "Conj",
            "FFT",
            "FFT2D",
            "FFT3D",
            "IFFT",
            "IFFT2D",
            "IFFT3D",
            "Exp",
            "Sqrt",
            "Log",
            "Tanh",
            "Square",
            "Neg",
            "Reciprocal")
        .forEach(name -> rows.add(op(name, Z)));
    Stream.of("AddV2", "Sub", "Mul", "RealDiv", "DivNoNan", "Equal", "SquaredDifference")
        .forEach(name -> rows.add(op(name, Z, Z.flip(1))));
    rows.addAll(
        List.of(
            op("Complex", X, X.flip(0)),
            op("Cast", Z).with("DstT", FLOAT32),
            op("Cast", X).with("DstT", COMPLEX128),
            op("BatchMatMulV2", Z, Z).with("adj_y", true),
            op("ConjugateTranspose", Z, fixed(ints(2, 0, 1))),
            op("Sum", Z, fixed(ints(1))),
            op("RFFT", X, fixed(ints(5))),
            op("RFFT2D", X, fixed(ints(3, 6))),
            op("RFFT3D", X, fixed(ints(2, 4, 4))),
            op("IRFFT", Fft.rfft(X), fixed(ints(6))),
            op("IRFFT2D", Fft.rfft2(X), fixed(ints(4, 6))),
            op("IRFFT3D", Fft.rfftn(X), fixed(ints(2, 4, 6))),
            op("Eig", floats(3, 3))
                .with("Tout", COMPLEX64)
                .firstOutputs(1)
                .comparing((theirs, ours) ->
                    Expect.close(
                        theirs.getFirst().exp().sum().real(),
                        ours.getFirst().exp().sum().real(),
                        "Eig"))));
    return rows;
  }
}
