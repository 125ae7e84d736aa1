package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.Gemm;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;

/** Binds a matrix product or a convolution to a {@link Frame}. */
final class BoundProduct {
  /** A gradient's product is looked through for NaN one element at a time. */
  private static final int MOST_CHECKED = 256;

  private BoundProduct() {}

  /** See {@link Step#bind}. */
  static Runnable of(Matmul op, Dense[] inputs, Dense result, Runnable general) {
    DType type = result.dtype();
    long count = result.shape().numElements();
    boolean isGradient = op.gradient() != Matmul.Gradient.NONE;
    if (result.rank() != 2
        || count == 0
        || inputs[0].size(1) == 0
        || (type != DType.FLOAT32 && type != DType.FLOAT64)
        || inputs[0].dtype() != type
        || inputs[1].dtype() != type
        || (isGradient && count > MOST_CHECKED)) {
      return general;
    }
    Runnable product = plain(inputs, result);
    long sums = Frame.addressOf(result);
    return !isGradient
        ? product
        : () -> {
          product.run();
          if (!areFinite(type, sums, count)) {
            general.run();
          }
        };
  }

  /** Takes a forward convolution. Its filter stays packed, unless the frame writes to that. */
  static Runnable of(Frame frame, ConvolutionOp op, Dense[] inputs, Dense result) {
    boolean repacks = frame.changes(inputs[1]);
    return () -> {
      try (Scope _ = Scope.open()) {
        Dense filter = repacks ? inputs[1].sameView() : inputs[1];
        op.runInto(result, new Dense[] {inputs[0], filter}, Epilogue.NONE);
      }
    };
  }

  private static Runnable plain(Dense[] inputs, Dense result) {
    Matrix a = matrix(inputs[0]);
    Matrix b = matrix(inputs[1]);
    Matrix sums = matrix(result);
    if (inputs[0].derived() instanceof FixedFactors.Factor left && inputs[1].isContiguous()) {
      return () -> left.multiply(sums.address(), b.address());
    }
    if (inputs[1].derived() instanceof FixedFactors.Factor right && inputs[0].isContiguous()) {
      return () -> right.multiply(sums.address(), a.address());
    }
    Gemm product = new Gemm(result.dtype(), result.size(0), result.size(1), inputs[0].size(1));
    return () -> product.run(sums, a, b, false);
  }

  private static Matrix matrix(Dense x) {
    long[] strides = x.strides();
    return new Matrix(Frame.addressOf(x), strides[0], strides[1]);
  }

  private static boolean areFinite(DType type, long address, long count) {
    for (long at = address; at < address + count * type.byteSize(); at += type.byteSize()) {
      if (!Double.isFinite(type == DType.FLOAT32 ? Memory.getFloat(at) : Memory.getDouble(at))) {
        return false;
      }
    }
    return true;
  }
}
