package dev.balboa.internal.cpu.matmul;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.internal.cpu.ArithmeticKernels;
import dev.balboa.internal.cpu.Epilogue;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.PerType;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.Workspace;
import dev.balboa.kernels.BatchedProducts;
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

  private static final int FEW_ROWS = 64;

  private MatrixProducts() {}

  /** Writes the products of two stacks, whose batch axes broadcast, into a new tensor. */
  public static void run(Dense result, Dense a, Dense b, Epilogue epilogue) {
    Shape shape = result.shape();
    DType type = computeType(result.dtype());
    long k = a.shape().size(-1);
    DType left = type.isFloating() && k > 1 ? a.dtype() : type;
    DType right = type.isFloating() && k > 1 ? b.dtype() : type;
    Gemm one = new Gemm(left, right, shape.size(-2), shape.size(-1), k);

    try (Workspace work = new Workspace()) {
      if (shape.rank() == 2 && isOrdinary(one)) {
        one.run(
            new Matrix(work.output(result, type), one.n() * type.byteSize(), type.byteSize()),
            matrix(work.operand(a, left)),
            matrix(work.operand(b, right)),
            epilogue);
        return;
      }
      batched(
          one,
          shape.toArray(),
          work.output(result, type),
          broadcast(
              isWorthGathering(a, b)
                  ? Operand.dense(work.contiguous(a, left), a.shape().toArray(), left.byteSize())
                  : work.operand(a, left),
              a.shape(),
              result.rank()),
          broadcast(work.operand(b, right), b.shape(), result.rank()),
          epilogue);
    }
  }

  /**
   * Returns whether a single product needs none of the kernels that {@link #batched} chooses among.
   */
  private static boolean isOrdinary(Gemm one) {
    return one.k() > 1
        && one.m() > 0
        && one.n() > 0
        && (one.m() < BatchedProducts.FEWEST
            || Math.max(one.n(), one.k()) > BatchedProducts.LONGEST_SIDE);
  }

  /**
   * Short matrices that share the right operand would each read all of it, unless a dense copy
   * makes them one.
   */
  private static boolean isWorthGathering(Dense a, Dense b) {
    return a.rank() > 2
        && b.rank() == 2
        && !a.isContiguous()
        && a.size(-2) < FEW_ROWS
        && b.size(0) <= 4 * b.size(1)
        && b.size(1) >= FEW_ROWS;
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
    long rowStride = a.strides()[rows];
    for (; outer > 0 && b.strides()[outer - 1] == 0; outer--) {
      rowStride = m == 1 ? a.strides()[outer - 1] : rowStride;
      if (sizes[outer - 1] != 1 && a.strides()[outer - 1] != m * rowStride) {
        break;
      }
      m *= sizes[outer - 1];
    }
    long count = 1;
    for (int axis = 0; axis < outer; axis++) {
      count *= sizes[axis];
    }
    if (count * m * n == 0 || k == 0) {
      Memory.clear(result, count * m * n * type.byteSize());
    } else if (runAcrossBatch(one, sizes, result, a, b)) {
      epilogue.finish(result, count * m, 0, n);
    } else if (count > 1 && (m == 1 || n == 1)) {
      sumProducts(one, sizes, result, a, b);
      epilogue.finish(result, count * m, 0, n);
    } else {
      Gemm product = new Gemm(one.left(), one.right(), m, n, k);
      Operand tall = new Operand(a.address(), a.strides().clone());
      tall.strides()[rows] = rowStride;
      eachProduct(product, count, Arrays.copyOf(sizes, outer), result, tall, b, epilogue);
    }
  }

  /**
   * Multiplies many small matrices, or the many short rows of tall ones, with vectors across them.
   * Returns false if these are not such.
   */
  private static boolean runAcrossBatch(Gemm one, long[] sizes, long result, Operand a, Operand b) {
    int rows = sizes.length - 2;
    boolean isTall = one.m() > BatchedProducts.LONGEST_SIDE;
    long[] batch = Arrays.copyOf(sizes, isTall ? rows + 1 : rows);
    if (one.left() != one.type()
        || one.right() != one.type()
        || Math.max(one.n(), one.k()) > BatchedProducts.LONGEST_SIDE
        || batch.length == 0
        || (isTall ? one.m() : Shape.of(batch).numElements()) < BatchedProducts.FEWEST) {
      return false;
    }
    Operand all = Operand.dense(result, sizes, one.type().byteSize());
    BatchedProducts.of(Types.element(one.type()))
        .run(
            batch,
            new BatchedProducts.Sides(isTall ? 1 : (int) one.m(), (int) one.n(), (int) one.k()),
            isTall ? withUnitAxis(all, rows + 1) : all,
            isTall ? withUnitAxis(a, rows + 1) : a,
            isTall ? withUnitAxis(b, rows) : b);
    return true;
  }

  private static Operand withUnitAxis(Operand operand, int axis) {
    long[] strides = Arrays.copyOf(operand.strides(), operand.strides().length + 1);
    System.arraycopy(operand.strides(), axis, strides, axis + 1, operand.strides().length - axis);
    strides[axis] = 0;
    return new Operand(operand.address(), strides);
  }

  /** Multiplies a stack of vectors by matrices or by other vectors, as one reduction. */
  private static void sumProducts(Gemm one, long[] sizes, long result, Operand a, Operand b) {
    int rank = sizes.length;
    long[] terms = Arrays.copyOf(sizes, rank + 1);
    terms[rank] = one.k();
    boolean[] summed = new boolean[rank + 1];
    summed[rank] = true;
    Operand left = withUnitAxis(a, rank - 1);
    Operand right = withUnitAxis(b, rank - 2);
    right.strides()[rank - 1] = b.strides()[rank - 1];
    right.strides()[rank] = b.strides()[rank - 2];
    // A reduction walks in the order that suits its first input, which should be the matrices.
    if (one.n() == 1) {
      dot(one.left(), one.right()).run(terms, summed, result, left, right);
    } else {
      dot(one.right(), one.left()).run(terms, summed, result, right, left);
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

  /** Returns the matrix at a row-major position in the batch of a stack. */
  static Matrix matrix(Operand stack, long[] batch, long position) {
    long[] strides = stack.strides();
    long address = stack.addressAt(batch, batch.length, position);
    return new Matrix(address, strides[strides.length - 2], strides[strides.length - 1]);
  }

  private static Matrix matrix(Operand single) {
    return new Matrix(single.address(), single.strides()[0], single.strides()[1]);
  }
}
