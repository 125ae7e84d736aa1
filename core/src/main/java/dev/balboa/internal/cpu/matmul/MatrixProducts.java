package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.Matrix;
import dev.balboa.kernels.Operand;
import dev.balboa.kernels.ReductionKernel;
import dev.balboa.kernels.formula.Element;
import dev.balboa.kernels.formula.Expr;
import dev.balboa.kernels.machine.Memory;
import dev.balboa.kernels.machine.Workers;
import java.util.Arrays;
import java.util.List;

/** Multiplies stacks of matrices. */
public final class MatrixProducts {
  private static final PerType<PerType<ReductionKernel>> DOT =
      new PerType<>(left -> new PerType<>(right -> newDot(left, right)));

  private MatrixProducts() {}

  /** Writes the products of two stacks, whose batch axes broadcast, into a new tensor. */
  public static void run(Dense result, Dense a, Dense b, Epilogue epilogue) {
    Shape shape = result.shape();
    DType type = computeType(result.dtype());
    long k = a.shape().size(-1);
    DType left = type.isFloating() && k > 1 ? a.dtype() : type;
    DType right = type.isFloating() && k > 1 ? b.dtype() : type;
    try (Workspace work = new Workspace()) {
      batched(
          new Gemm(left, right, shape.size(-2), shape.size(-1), k),
          shape.toArray(),
          work.output(result, type),
          broadcast(work.operand(a, left), a.shape(), result.rank()),
          broadcast(work.operand(b, right), b.shape(), result.rank()),
          epilogue);
    }
  }

  private static Operand broadcast(Operand operand, Shape shape, int rank) {
    long[] strides = new long[rank];
    for (int back = 1; back <= shape.rank(); back++) {
      strides[rank - back] = shape.size(-back) == 1 ? 0 : operand.strides()[shape.rank() - back];
    }
    return new Operand(operand.address(), strides);
  }

  /** Integer products wrap, so a wider type gives the same low bits. */
  public static DType computeType(DType type) {
    return type.isFloating()
        ? Types.working(type)
        : type.byteSize() == 8 ? DType.INT64 : DType.INT32;
  }

  /** Returns the kernel that sums the products of two operands. */
  public static ReductionKernel dot(DType left, DType right) {
    return DOT.get(left).get(right);
  }

  private static ReductionKernel newDot(DType left, DType right) {
    List<Element> inputs = List.of(Types.element(left), Types.element(right));
    Element total = Types.element(Types.working(left));
    return ReductionKernel.of("dot", inputs, total, x -> x.get(0).mul(x.get(1)), Expr::add, 0);
  }

  /**
   * Multiplies stacks of matrices into a dense result.
   *
   * @param one the types and sizes of one product. If the inner size is 1, the types are the
   *     result's, and the operands have the stride 0 along that axis
   * @param sizes the result's sizes, whose rank both operands have
   */
  private static void batched(
      Gemm one, long[] sizes, long result, Operand a, Operand b, Epilogue epilogue) {
    DType type = one.type();
    long k = one.k();
    if (k == 1) {
      // Outer products have no sums, so a matrix kernel would only add its packing.
      ArithmeticKernels.MUL
          .get(type)
          .run(sizes, Operand.dense(result, sizes, type.byteSize()), a, b);
      long count = Shape.of(sizes).numElements();
      if (count > 0) {
        epilogue.finish(result, count / one.n(), 0, one.n());
      }
      return;
    }
    int rows = sizes.length - 2;
    long m = one.m();
    long n = one.n();
    int outer = rows;
    // Matrices that share the right operand, and whose rows follow on evenly, are one tall matrix.
    while (outer > 0
        && b.strides()[outer - 1] == 0
        && m > 1
        && a.strides()[outer - 1] == m * a.strides()[rows]) {
      m *= sizes[--outer];
    }
    long count = 1;
    for (int axis = 0; axis < outer; axis++) {
      count *= sizes[axis];
    }
    if (count * m * n == 0 || k == 0) {
      Memory.clear(result, count * m * n * type.byteSize());
    } else {
      Gemm product = new Gemm(one.left(), one.right(), m, n, k);
      eachProduct(product, count, Arrays.copyOf(sizes, outer), result, a, b, epilogue);
    }
  }

  private static void eachProduct(
      Gemm product,
      long count,
      long[] batch,
      long result,
      Operand a,
      Operand b,
      Epilogue epilogue) {
    int size = product.type().byteSize();
    Matrix all = new Matrix(result, product.n() * size, size);
    Workers.Task task =
        (start, end) -> {
          for (long i = start; i < end; i++) {
            product.run(
                all.from(i * product.m(), 0), matrix(a, batch, i), matrix(b, batch, i), epilogue);
          }
        };
    boolean evenShares = count % Workers.count() == 0 || count > 4L * Workers.count();
    Workers.split(count, evenShares ? product.nanos() + 200 : 0, task);
  }

  private static Matrix matrix(Operand stack, long[] batch, long position) {
    long[] strides = stack.strides();
    long address = stack.addressAt(batch, batch.length, position);
    return new Matrix(address, strides[strides.length - 2], strides[strides.length - 1]);
  }
}
