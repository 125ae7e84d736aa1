package dev.balboa.internal.tensor;

import dev.balboa.Tensor;
import java.util.Arrays;
import java.util.function.UnaryOperator;

/** An op that only moves or adds elements, and so takes a complex tensor one part at a time. */
public interface Partwise extends Op {
  @Override
  default Tensor[] onComplex(Tensor[] inputs) {
    return eachPart(this, inputs);
  }

  /**
   * Calls an op on the real parts and on the imaginary ones. Real inputs, such as sizes, go to
   * both.
   */
  static Tensor[] eachPart(Op op, Tensor[] inputs) {
    Tensor[] real = Dispatch.callAll(op, parts(inputs, Tensor::real));
    Tensor[] imag = Dispatch.callAll(op, parts(inputs, Tensor::imag));
    Tensor[] results = new Tensor[real.length];
    Arrays.setAll(results, i -> new ComplexTensor(real[i], imag[i]));
    return results;
  }

  private static Tensor[] parts(Tensor[] inputs, UnaryOperator<Tensor> part) {
    return Arrays.stream(inputs)
        .map(x -> x instanceof ComplexTensor ? part.apply(x) : x)
        .toArray(Tensor[]::new);
  }
}
