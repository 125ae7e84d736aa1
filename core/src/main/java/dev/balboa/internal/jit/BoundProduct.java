package dev.balboa.internal.jit;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.cpu.matmul.Gemm;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.window.ConvolutionOp;
import dev.balboa.internal.storage.Scope;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.machine.Memory;
import java.util.stream.LongStream;

/** Binds a matrix product or a convolution to a {@link Frame}. */
final class BoundProduct {
  /** A gradient's product is looked through for NaN one element at a time. */
  private static final int MOST_CHECKED = 256;

  /** A higher stack of matrices is quicker in the kernel that is made for stacks. */
  private static final int MOST_STACKED = 8;

  private BoundProduct() {}

  /** See {@link Step#bind}. */
  static Runnable of(Matmul op, Dense[] inputs, Dense result, Runnable general) {
    DType type = result.dtype();
    long count = result.shape().numElements();
    boolean isGradient = op.gradient() != Matmul.Gradient.NONE;
    if (count == 0
        || count > MOST_STACKED * result.size(-2) * result.size(-1)
        || inputs[0].size(-1) == 0
        || (type != DType.FLOAT32 && type != DType.FLOAT64)
        || inputs[0].dtype() != type
        || inputs[1].dtype() != type
        || (isGradient && count > MOST_CHECKED)) {
      return general;
    }
    Runnable product = result.rank() == 2 ? plain(inputs, result) : stacked(inputs, result);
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
    long a = Frame.addressOf(inputs[0]);
    long b = Frame.addressOf(inputs[1]);
    long sums = Frame.addressOf(result);
    if (inputs[0].derived() instanceof FixedFactors.Factor left && inputs[1].isContiguous()) {
      return () -> left.multiply(sums, b);
    }
    if (inputs[1].derived() instanceof FixedFactors.Factor right && inputs[0].isContiguous()) {
      return () -> right.multiply(sums, a);
    }
    return atPosition(0, inputs, result);
  }

  private static Runnable stacked(Dense[] inputs, Dense result) {
    return Frame.inOrder(
        LongStream.range(0, result.shape().slice(0, result.rank() - 2).numElements())
            .mapToObj(position -> atPosition(position, inputs, result))
            .toList());
  }

  /** Returns the product of the matrices at one position of the result's stack. */
  private static Runnable atPosition(long position, Dense[] inputs, Dense result) {
    Matrix a = matrix(inputs[0], result.shape(), position);
    Matrix b = matrix(inputs[1], result.shape(), position);
    Matrix sums = matrix(result, result.shape(), position);
    Gemm product = new Gemm(result.dtype(), result.size(-2), result.size(-1), inputs[0].size(-1));
    return () -> product.run(sums, a, b, false);
  }

  private static Matrix matrix(Dense x, Shape stack, long position) {
    long address =
        Frame.operand(x, stack.rank()).addressAt(stack.toArray(), stack.rank() - 2, position);
    long[] strides = x.strides();
    return new Matrix(address, strides[x.rank() - 2], strides[x.rank() - 1]);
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
