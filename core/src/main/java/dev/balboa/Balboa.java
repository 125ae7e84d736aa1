package dev.balboa;

import dev.balboa.internal.jit.CompiledFunction;
import dev.balboa.internal.ops.array.Concat;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.elementwise.BetaInc;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.Comparisons;
import dev.balboa.internal.ops.elementwise.ComplexArithmetic;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.SpecialOps;
import dev.balboa.internal.ops.elementwise.Where;
import dev.balboa.internal.ops.functions.Arrangements;
import dev.balboa.internal.ops.functions.Covariances;
import dev.balboa.internal.ops.functions.Einsum;
import dev.balboa.internal.ops.functions.Grids;
import dev.balboa.internal.ops.functions.Interpolation;
import dev.balboa.internal.ops.functions.Ranges;
import dev.balboa.internal.ops.functions.WarmUp;
import dev.balboa.internal.ops.linalg.Polynomials;
import dev.balboa.internal.ops.matmul.FullConvolution;
import dev.balboa.internal.storage.MemoryLimit;
import dev.balboa.internal.tensor.DefaultFloat;
import dev.balboa.internal.tensor.JavaArrays;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Types;
import dev.balboa.internal.tensor.text.Printing;
import dev.balboa.internal.transform.autodiff.CustomGradient;
import dev.balboa.internal.transform.autodiff.Differentiation;
import dev.balboa.internal.transform.autodiff.Jacobians;
import dev.balboa.internal.transform.autodiff.StopGradient;
import dev.balboa.internal.transform.control.Branches;
import dev.balboa.internal.transform.control.Scan;
import dev.balboa.internal.transform.control.WhileLoops;
import dev.balboa.internal.transform.state.VariableCell;
import dev.balboa.internal.transform.trace.NamedValue;
import dev.balboa.internal.transform.trace.NodeNames;
import dev.balboa.internal.transform.trace.Place;
import dev.balboa.internal.transform.trace.Placeholder;
import dev.balboa.internal.transform.trace.TracedFunction;
import dev.balboa.internal.transform.trace.Tracing;
import dev.balboa.kernels.machine.Workers;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The factories, the functions of several tensors, and the transforms. They are meant for static
 * import.
 *
 * {@snippet :
 * import static dev.balboa.Balboa.arange;
 * import static dev.balboa.Balboa.arrayEqual;
 * import static dev.balboa.Balboa.broadcastArrays;
 * import static dev.balboa.Balboa.concat;
 * import static dev.balboa.Balboa.convolve;
 * import static dev.balboa.Balboa.corrcoef;
 * import static dev.balboa.Balboa.correction;
 * import static dev.balboa.Balboa.cov;
 * import static dev.balboa.Balboa.diag;
 * import static dev.balboa.Balboa.div;
 * import static dev.balboa.Balboa.einsum;
 * import static dev.balboa.Balboa.eye;
 * import static dev.balboa.Balboa.fromFunction;
 * import static dev.balboa.Balboa.full;
 * import static dev.balboa.Balboa.fullLike;
 * import static dev.balboa.Balboa.grad;
 * import static dev.balboa.Balboa.gradWithAux;
 * import static dev.balboa.Balboa.interp;
 * import static dev.balboa.Balboa.keepDims;
 * import static dev.balboa.Balboa.linspace;
 * import static dev.balboa.Balboa.meshgrid;
 * import static dev.balboa.Balboa.ones;
 * import static dev.balboa.Balboa.onesLike;
 * import static dev.balboa.Balboa.placeholder;
 * import static dev.balboa.Balboa.pow;
 * import static dev.balboa.Balboa.rng;
 * import static dev.balboa.Balboa.scope;
 * import static dev.balboa.Balboa.stack;
 * import static dev.balboa.Balboa.stopGradient;
 * import static dev.balboa.Balboa.sub;
 * import static dev.balboa.Balboa.tensor;
 * import static dev.balboa.Balboa.trace;
 * import static dev.balboa.Balboa.valueAndGrad;
 * import static dev.balboa.Balboa.variable;
 * import static dev.balboa.Balboa.where;
 * import static dev.balboa.Balboa.zeros;
 * import static dev.balboa.Balboa.zerosLike;
 *
 * Tensor a = tensor(new float[][] {{1, 2}, {3, 4}});
 * Tensor slope = grad((Tensor x) -> x.tanh().sum(), a);
 * }
 */
public final class Balboa {
  static {
    Hooks.set();
  }

  private Balboa() {}

  // Tensors from Java values.

  /** Returns a bool scalar. */
  public static Tensor tensor(boolean value) {
    return Scalars.ofBits(DType.BOOL, value ? 1 : 0);
  }

  /** Returns an int32 scalar. */
  public static Tensor tensor(int value) {
    return Scalars.ofBits(DType.INT32, value);
  }

  /** Returns an int64 scalar. */
  public static Tensor tensor(long value) {
    return Scalars.ofBits(DType.INT64, value);
  }

  /** Returns a float32 scalar. */
  public static Tensor tensor(float value) {
    return Scalars.ofBits(DType.FLOAT32, Float.floatToRawIntBits(value));
  }

  /** Returns a float64 scalar. */
  public static Tensor tensor(double value) {
    return Scalars.ofBits(DType.FLOAT64, Double.doubleToRawLongBits(value));
  }

  /** Copies values into a bool vector. */
  public static Tensor tensor(boolean... values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into an int8 vector. Cast it to {@code UINT8} to read them as unsigned. */
  public static Tensor tensor(byte[] values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into an int16 vector. */
  public static Tensor tensor(short[] values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into an int32 vector. */
  public static Tensor tensor(int... values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into an int64 vector. */
  public static Tensor tensor(long... values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into a float32 vector. */
  public static Tensor tensor(float... values) {
    return JavaArrays.toTensor(values);
  }

  /** Copies values into a float64 vector. */
  public static Tensor tensor(double... values) {
    return JavaArrays.toTensor(values);
  }

  /**
   * Copies a nested primitive array of any depth, such as a {@code float[][]}. The primitive type
   * gives the element type.
   *
   * @throws IllegalArgumentException if it is ragged, holds null, or is not of primitives
   */
  public static Tensor tensor(Object[] nested) {
    return JavaArrays.toTensor(nested);
  }

  /**
   * Copies a buffer's remaining bytes, in its byte order, and leaves its position. One size may be
   * -1.
   */
  public static Tensor tensor(ByteBuffer bytes, DType dtype, long... sizes) {
    return RawBytes.toTensor(MemorySegment.ofBuffer(bytes), bytes.order(), dtype, sizes);
  }

  /** Copies a whole segment, in the machine's byte order. One size may be -1. */
  public static Tensor tensor(MemorySegment bytes, DType dtype, long... sizes) {
    return RawBytes.toTensor(bytes, ByteOrder.nativeOrder(), dtype, sizes);
  }

  /** Collects a stream into a float64 vector. */
  public static Tensor tensor(DoubleStream values) {
    return tensor(values.toArray());
  }

  /** Collects a stream into an int64 vector. */
  public static Tensor tensor(LongStream values) {
    return tensor(values.toArray());
  }

  /** Collects a stream into an int32 vector. */
  public static Tensor tensor(IntStream values) {
    return tensor(values.toArray());
  }

  /**
   * Returns the complex tensor of some real and imaginary parts, which broadcast together. It is
   * complex128 if their common type is float64 or a 32- or 64-bit integer, and else complex64.
   *
   * {@snippet :
   * complex(tensor(3.0, 0.0), tensor(4.0, 1.0)).abs()   // [5, 1]
   * }
   */
  public static Tensor complex(Tensor real, Tensor imag) {
    return ComplexArithmetic.of(real, imag);
  }

  /** Returns a complex128 scalar. */
  public static Tensor complex(double real, double imag) {
    return complex(tensor(real), tensor(imag));
  }

  /**
   * Returns a complex64 scalar. So {@code x.mul(complex(0, 1))} multiplies by i, in the precision
   * of x.
   */
  public static Tensor complex(float real, float imag) {
    return complex(tensor(real), tensor(imag));
  }

  /**
   * Returns the {@linkplain #defaultFloat default float} tensor whose elements are a function of
   * their indices.
   */
  public static Tensor fromFunction(Shape shape, ToDoubleFunction<long[]> function) {
    return fromFunction(defaultFloat(), shape, function);
  }

  /**
   * Returns the tensor whose elements are a function of their indices, cast to some type. The
   * function runs in row-major order, and gets the same array each time.
   *
   * {@snippet :
   * Tensor hilbert = fromFunction(FLOAT64, Shape.of(4, 4), i -> 1.0 / (i[0] + i[1] + 1));
   * }
   */
  public static Tensor fromFunction(DType dtype, Shape shape, ToDoubleFunction<long[]> function) {
    return Grids.fromFunction(shape, function).cast(dtype);
  }

  // Factories.

  /** Returns {@linkplain #defaultFloat default float} zeros. */
  public static Tensor zeros(long... sizes) {
    return zeros(defaultFloat(), sizes);
  }

  /** Returns {@linkplain #defaultFloat default float} zeros. */
  public static Tensor zeros(Shape shape) {
    return zeros(defaultFloat(), shape);
  }

  /**
   * Returns {@linkplain #defaultFloat default float} zeros, in the sizes that an integer vector
   * holds.
   */
  public static Tensor zeros(Tensor sizes) {
    return zeros(defaultFloat(), sizes);
  }

  /** Returns zeros of some type. */
  public static Tensor zeros(DType dtype, long... sizes) {
    return zeros(dtype, Sizes.vector(sizes));
  }

  /** Returns zeros of some type. */
  public static Tensor zeros(DType dtype, Shape shape) {
    return zeros(dtype, shape.toArray());
  }

  /** Returns zeros of some type, in the sizes that an integer vector holds. */
  public static Tensor zeros(DType dtype, Tensor sizes) {
    return Creation.full("zeros", dtype, 0, sizes);
  }

  /** Returns zeros with another tensor's type and shape. */
  public static Tensor zerosLike(Tensor other) {
    return Creation.fullLike("zerosLike", other, 0);
  }

  /** Returns {@linkplain #defaultFloat default float} ones. */
  public static Tensor ones(long... sizes) {
    return ones(defaultFloat(), sizes);
  }

  /** Returns {@linkplain #defaultFloat default float} ones. */
  public static Tensor ones(Shape shape) {
    return ones(defaultFloat(), shape);
  }

  /**
   * Returns {@linkplain #defaultFloat default float} ones, in the sizes that an integer vector
   * holds.
   */
  public static Tensor ones(Tensor sizes) {
    return ones(defaultFloat(), sizes);
  }

  /** Returns ones of some type. */
  public static Tensor ones(DType dtype, long... sizes) {
    return ones(dtype, Sizes.vector(sizes));
  }

  /** Returns ones of some type. */
  public static Tensor ones(DType dtype, Shape shape) {
    return ones(dtype, shape.toArray());
  }

  /** Returns ones of some type, in the sizes that an integer vector holds. */
  public static Tensor ones(DType dtype, Tensor sizes) {
    return Creation.full("ones", dtype, 1, sizes);
  }

  /** Returns ones with another tensor's type and shape. */
  public static Tensor onesLike(Tensor other) {
    return Creation.fullLike("onesLike", other, 1);
  }

  /** Returns a tensor of int64 that holds one number everywhere. */
  public static Tensor full(Shape shape, long value) {
    return full(DType.INT64, shape, value);
  }

  /** Returns a tensor of some type that holds one number everywhere. */
  public static Tensor full(DType dtype, Shape shape, long value) {
    return Creation.full("full", Scalars.of("full", dtype, value), Sizes.vector(shape.toArray()));
  }

  /** Returns one number everywhere, in another tensor's type and shape. */
  public static Tensor fullLike(Tensor other, long value) {
    return Creation.full(
        "fullLike", Scalars.of("fullLike", other.dtype(), value), other.shapeTensor());
  }

  /** Returns a {@linkplain #defaultFloat default float} tensor that holds one number everywhere. */
  public static Tensor full(Shape shape, double value) {
    return full(defaultFloat(), shape, value);
  }

  /** Returns a tensor of some type that holds one number everywhere. */
  public static Tensor full(DType dtype, Shape shape, double value) {
    return Creation.full("full", Scalars.of("full", dtype, value), Sizes.vector(shape.toArray()));
  }

  /** Returns one number everywhere, in another tensor's type and shape. */
  public static Tensor fullLike(Tensor other, double value) {
    return Creation.full(
        "fullLike", Scalars.of("fullLike", other.dtype(), value), other.shapeTensor());
  }

  /** Returns a copy of a value, broadcast to the sizes that an integer vector holds. */
  public static Tensor full(Tensor sizes, Tensor value) {
    return Creation.full("full", value, sizes);
  }

  /** Returns the {@linkplain #defaultFloat default float} identity matrix. */
  public static Tensor eye(long size) {
    return eye(defaultFloat(), size);
  }

  /** Returns the identity matrix of some type. */
  public static Tensor eye(DType dtype, long size) {
    return eye(dtype, size, size, 0);
  }

  /**
   * Returns a matrix with ones on one diagonal; a positive one lies to the right of the main one.
   */
  public static Tensor eye(DType dtype, long rows, long columns, long diagonal) {
    return Grids.eye(dtype, rows, columns, diagonal);
  }

  /** Returns the matrix with a vector on its diagonal, or a matrix's diagonal. */
  public static Tensor diag(Tensor x) {
    return Grids.diag(x);
  }

  /**
   * Returns so many evenly spaced {@linkplain #defaultFloat default float} values, both ends
   * included.
   *
   * @throws IllegalArgumentException if the type cannot hold the values, or tell them apart
   */
  public static Tensor linspace(double start, double stop, long count) {
    return linspace(defaultFloat(), start, stop, count);
  }

  /**
   * Returns so many evenly spaced values of some type, both ends included. Integers are rounded
   * down.
   *
   * @throws IllegalArgumentException if the type cannot hold the values, or is a float type that
   *     cannot tell them apart
   */
  public static Tensor linspace(DType dtype, double start, double stop, long count) {
    return Ranges.linspace(Types.part(dtype), start, stop, count).cast(dtype);
  }

  /** Returns the coordinates of the grid that some vectors span, laid out as in a plot. */
  public static List<Tensor> meshgrid(Tensor... vectors) {
    return meshgrid(GridOrder.XY, vectors);
  }

  /** Returns the coordinates of the grid that some vectors span. */
  public static List<Tensor> meshgrid(GridOrder order, Tensor... vectors) {
    return Grids.meshgrid(List.of(vectors), order);
  }

  /** Returns the int64 vector 0, 1, ..., {@code stop - 1}. */
  public static Tensor arange(long stop) {
    return arange(0, stop, 1);
  }

  /** Returns the int64 vector from a start up to, but without, a stop. */
  public static Tensor arange(long start, long stop) {
    return arange(start, stop, 1);
  }

  /** Returns the int64 vector from a start towards a stop, in steps that may be negative. */
  public static Tensor arange(long start, long stop, long step) {
    return Creation.arange(start, stop, step);
  }

  /**
   * Returns the {@linkplain #defaultFloat default float} vector from a start towards a stop, which
   * it leaves out.
   *
   * @throws IllegalArgumentException if the type cannot hold the values, or tell them apart
   */
  public static Tensor arange(double start, double stop, double step) {
    return arange(defaultFloat(), start, stop, step);
  }

  /**
   * Returns the vector of some type from a start towards a stop, computed exactly in int64.
   *
   * @throws IllegalArgumentException if the type cannot hold the values, or tell them apart
   */
  public static Tensor arange(DType dtype, long start, long stop, long step) {
    return Ranges.arange(Types.part(dtype), start, stop, step).cast(dtype);
  }

  /**
   * Returns the vector of some type from a start towards a stop, computed in float64.
   *
   * @throws IllegalArgumentException if the type cannot hold the values, or tell them apart
   */
  public static Tensor arange(DType dtype, double start, double stop, double step) {
    return Ranges.arange(Types.part(dtype), start, stop, step).cast(dtype);
  }

  /** Returns the int64 vector 0, 1, ... up to an integer scalar, such as a size in a trace. */
  public static Tensor arange(Tensor stop) {
    return Ranges.arange(stop);
  }

  /** Returns a generator of random numbers. */
  public static Rng rng(long seed) {
    return new Rng(Sizes.vector(seed, 0));
  }

  /** Returns a variable that starts with some value, and keeps its type and shape. */
  public static Variable variable(Tensor initial) {
    return variable("Variable", initial);
  }

  /** Returns a variable with a name for graphs, in which it gets a number if the name is taken. */
  public static Variable variable(String name, Tensor initial) {
    return VariableCell.of(name, VariableCell.Role.PLAIN, initial);
  }

  // Functions of several operands.

  /** Subtracts a tensor from a number. */
  public static Tensor sub(long a, Tensor b) {
    return BinaryOps.SUB.apply(a, b);
  }

  /** Subtracts a tensor from a number. */
  public static Tensor sub(double a, Tensor b) {
    return BinaryOps.SUB.apply(a, b);
  }

  /** Divides a number by a tensor. */
  public static Tensor div(long a, Tensor b) {
    return BinaryOps.DIV.apply(a, b);
  }

  /** Divides a number by a tensor. */
  public static Tensor div(double a, Tensor b) {
    return BinaryOps.DIV.apply(a, b);
  }

  /** Raises a number to the power of each element. */
  public static Tensor pow(long base, Tensor exponent) {
    return MathOps.POW.apply(base, exponent);
  }

  /** Raises a number to the power of each element. */
  public static Tensor pow(double base, Tensor exponent) {
    return MathOps.POW.apply(base, exponent);
  }

  /**
   * Returns the regularised lower incomplete gamma function: the chance that a gamma variable of
   * shape {@code a} is below {@code x}.
   */
  public static Tensor gammaInc(Tensor a, Tensor x) {
    return SpecialOps.GAMMA_INC.apply(a, x);
  }

  /** Returns {@code 1 - gammaInc(a, x)}, with all its digits where that is small. */
  public static Tensor gammaIncC(Tensor a, Tensor x) {
    return SpecialOps.GAMMA_INC_C.apply(a, x);
  }

  /**
   * Returns the regularised incomplete beta function: the chance that a beta variable with the
   * parameters {@code a} and {@code b} is below {@code x}.
   */
  public static Tensor betaInc(Tensor a, Tensor b, Tensor x) {
    return BetaInc.apply(a, b, x);
  }

  /** Returns Hurwitz's zeta function, the sum of {@code (q + k)^-s} over all k from 0. */
  public static Tensor zeta(Tensor s, Tensor q) {
    return SpecialOps.ZETA.apply(s, q);
  }

  /**
   * Takes from {@code a} where a condition is true or not zero, and from {@code b} elsewhere. All
   * three broadcast. Both sides are computed, and the side not taken gets a gradient of zero.
   */
  public static Tensor where(Tensor condition, Tensor a, Tensor b) {
    return Where.apply(condition, a, b);
  }

  /** Takes from a tensor where a condition holds, and a number elsewhere. */
  public static Tensor where(Tensor condition, Tensor a, long b) {
    return where(condition, a, Where.beside(a, b));
  }

  /** Takes from a tensor where a condition holds, and a number elsewhere. */
  public static Tensor where(Tensor condition, Tensor a, double b) {
    return where(condition, a, Where.beside(a, b));
  }

  /** Takes a number where a condition holds, and from a tensor elsewhere. */
  public static Tensor where(Tensor condition, long a, Tensor b) {
    return where(condition, Where.beside(b, a), b);
  }

  /** Takes a number where a condition holds, and from a tensor elsewhere. */
  public static Tensor where(Tensor condition, double a, Tensor b) {
    return where(condition, Where.beside(b, a), b);
  }

  /** Picks between two numbers, as int64. */
  public static Tensor where(Tensor condition, long a, long b) {
    return where(condition, tensor(a), tensor(b));
  }

  /** Picks between two numbers, as the {@linkplain #defaultFloat default float} type. */
  public static Tensor where(Tensor condition, double a, double b) {
    return defaultFloat() == DType.FLOAT64
        ? where(condition, tensor(a), tensor(b))
        : where(condition, tensor((float) a), tensor((float) b));
  }

  /** Joins tensors along an axis. Their other sizes must be the same. */
  public static Tensor concat(List<Tensor> tensors, int axis) {
    return Concat.apply(tensors, axis);
  }

  /** Joins tensors of one shape along a new axis. */
  public static Tensor stack(List<Tensor> tensors, int axis) {
    return Concat.stack(tensors, axis);
  }

  /**
   * Joins the tensors that a function gives for 0, 1, ... along a new first axis. This is the way
   * to fill a matrix row by row, since every update of a tensor copies it whole.
   *
   * {@snippet :
   * Tensor powers = stack(5, i -> x.pow(i));
   * }
   */
  public static Tensor stack(long count, LongFunction<Tensor> row) {
    return stack(LongStream.range(0, count).mapToObj(row).toList(), 0);
  }

  /** Returns views of some tensors that all have the shape to which they broadcast. */
  public static List<Tensor> broadcastArrays(Tensor... tensors) {
    return Arrangements.broadcastArrays(List.of(tensors));
  }

  /**
   * Evaluates an Einstein sum in NumPy's notation, as matrix products in a cheap order.
   *
   * {@snippet :
   * einsum("bqd,bkd->bqk", queries, keys);
   * einsum("...ii->...", matrices);
   * }
   */
  public static Tensor einsum(String subscripts, Tensor... operands) {
    return Einsum.einsum(subscripts, List.of(operands));
  }

  /** Returns the sample covariances of variables, each a row of observations. */
  public static Tensor cov(Tensor rows) {
    return cov(rows, correction(1));
  }

  /** Returns the covariances of variables, each a row of observations. */
  public static Tensor cov(Tensor rows, Correction correction) {
    return Covariances.cov(rows, correction);
  }

  /** Returns the correlation coefficients of variables, each a row of observations. */
  public static Tensor corrcoef(Tensor rows) {
    return Covariances.corrcoef(rows);
  }

  /**
   * Returns the values at {@code x} of the broken line through some ascending points. Beyond them
   * it is level.
   */
  public static Tensor interp(Tensor x, Tensor points, Tensor values) {
    return Interpolation.interp(x, points, values);
  }

  /**
   * Returns the coefficients, from the highest power down, of the polynomial that fits some points
   * best by least squares. Each column of a matrix of values gets a column of its own.
   *
   * {@snippet :
   * polyfit(tensor(0.0, 1.0, 2.0), tensor(1.0, 3.0, 5.0), 1)   // [2, 1]
   * }
   *
   * @throws IllegalArgumentException if the points do not determine so many coefficients
   */
  public static Tensor polyfit(Tensor x, Tensor y, int degree) {
    return Polynomials.fit(x, y, degree);
  }

  /**
   * Returns a polynomial's value at each element, given its coefficients from the highest power
   * down.
   */
  public static Tensor polyval(Tensor coefficients, Tensor x) {
    return Polynomials.evaluate(coefficients, x);
  }

  /** Returns the full convolution of two vectors. */
  public static Tensor convolve(Tensor a, Tensor b) {
    return convolve(a, b, ConvolveMode.FULL);
  }

  /** Returns a part of the convolution of two vectors. */
  public static Tensor convolve(Tensor a, Tensor b, ConvolveMode mode) {
    return FullConvolution.apply(a, b, mode);
  }

  /** Returns whether two tensors have the same shape and equal values. NaN equals nothing. */
  public static boolean arrayEqual(Tensor a, Tensor b) {
    return Comparisons.arrayEqual(a, b);
  }

  /**
   * Names the axes of a reduction that stay, with size 1. With none given, all do.
   *
   * {@snippet :
   * a.sub(a.mean(keepDims(1)))   // centres each row
   * }
   */
  public static KeepDims keepDims(int... axes) {
    return new KeepDims(axes);
  }

  /** Names what a variance subtracts from its count: {@code a.std(correction(1), 0)}. */
  public static Correction correction(double value) {
    return new Correction(value);
  }

  // Scopes.

  /**
   * Runs code, and then releases every tensor that it made on this thread but those in its result,
   * which is a {@linkplain Trees tree}. Using a released tensor throws. No program needs a scope,
   * but memory that is reused at once is still in the cache, which makes loops faster.
   *
   * {@snippet :
   * Tensor total = scope(() -> a.exp().sum());
   * }
   */
  public static <T extends @Nullable Object> T scope(Supplier<T> body) {
    return Scopes.run(body);
  }

  /** Runs code, and then releases every tensor that it made on this thread and did not keep. */
  public static void scope(Runnable body) {
    Scopes.run(() -> {
      body.run();
      return true;
    });
  }

  /**
   * Applies a function in a scope. This is the form for loops, where a lambda cannot capture the
   * local that changes.
   *
   * {@snippet :
   * for (int i = 0; i < 1000; i++) {
   *   state = scope(state, s -> step(s));
   * }
   * }
   */
  public static <S, T> T scope(S state, Function<S, T> body) {
    return Scopes.run(() -> body.apply(state));
  }

  // Transforms.

  /**
   * Returns the gradient of a scalar function at some parameters, in a {@linkplain Trees tree} like
   * theirs. Each gradient has its parameter's type and shape. The function runs once, and may read
   * its tensors and branch on them. A value that the result does not use adds nothing, even if it
   * is NaN.
   *
   * {@snippet :
   * record Params(Tensor w, Tensor b) {}
   * Params g = grad(p -> x.matmul(p.w()).add(p.b()).tanh().sum(), params);
   * }
   *
   * @throws IllegalArgumentException if the parameters hold an integer tensor, a Java float or a
   *     float {@link Variable}, or the result is not a float scalar
   */
  public static <P> P grad(Function<P, Tensor> function, P parameters) {
    return valueAndGrad(function, parameters).grad();
  }

  /**
   * Returns the function that gives a scalar function's gradient. It nests to any order.
   *
   * {@snippet :
   * grad(grad((Tensor x) -> x.tanh())).apply(tensor(0.5f))
   * }
   */
  public static <P> Function<P, P> grad(Function<P, Tensor> function) {
    return parameters -> grad(function, parameters);
  }

  /** Returns a scalar function's value and its gradient, from one run. */
  public static <P> ValueAndGrad<P> valueAndGrad(Function<P, Tensor> function, P parameters) {
    GradWithAux<P, Boolean> result =
        gradWithAux(p -> new WithAux<>(function.apply(p), true), parameters);
    return new ValueAndGrad<>(result.value(), result.grad());
  }

  /** Returns the function that gives a scalar function's value and its gradient. */
  public static <P> Function<P, ValueAndGrad<P>> valueAndGrad(Function<P, Tensor> function) {
    return parameters -> valueAndGrad(function, parameters);
  }

  /**
   * Returns a scalar function's value, its gradient and its further results, from one run.
   *
   * {@snippet :
   * var step = gradWithAux(p -> {
   *   Tensor logits = model(p, x);
   *   return new WithAux<>(loss(logits, y), logits);
   * }, params);
   * }
   */
  public static <P, A> GradWithAux<P, A> gradWithAux(
      Function<P, WithAux<A>> function, P parameters) {
    return Differentiation.run(function, parameters);
  }

  /** Returns the function that gives a value, its gradient and further results. */
  public static <P, A> Function<P, GradWithAux<P, A>> gradWithAux(
      Function<P, WithAux<A>> function) {
    return parameters -> gradWithAux(function, parameters);
  }

  /**
   * Returns a function's value, and how fast that changes as the input moves along a tangent: the
   * product of its Jacobian with a vector. An integer result has the tangent zero.
   *
   * {@snippet :
   * jvp((Tensor x) -> x.sin(), tensor(0.0), tensor(1.0)).tangent()   // 1.0
   * }
   *
   * @param tangent a tree like the input
   */
  public static <I, O> ValueAndTangent<O> jvp(Function<I, O> function, I input, I tangent) {
    return Jacobians.jvp(function, input, tangent);
  }

  /**
   * Returns a function's value, and a function that multiplies a vector by its Jacobian.
   *
   * {@snippet :
   * vjp((Tensor x) -> x.square(), tensor(1.0, 2.0)).pullback().apply(tensor(1.0, 1.0))   // [2., 4.]
   * }
   */
  public static <I, O> ValueAndPullback<I, O> vjp(Function<I, O> function, I input) {
    return Jacobians.vjp(function, input);
  }

  /**
   * Returns the derivative of each element of a function's result by each element of its input. For
   * each tensor of the input it has one with the result's axes, and then that tensor's.
   */
  public static <P> P jacobian(Function<P, Tensor> function, P input) {
    return Jacobians.jacobian("jacobian", function, input);
  }

  /**
   * Returns the function that gives another's {@linkplain #jacobian(Function, Object) Jacobian}.
   */
  public static <P> Function<P, P> jacobian(Function<P, Tensor> function) {
    return input -> jacobian(function, input);
  }

  /** Returns the second derivatives of a scalar function, which have the input's axes twice. */
  public static Tensor hessian(Function<Tensor, Tensor> function, Tensor input) {
    return Jacobians.hessian(function, input);
  }

  /** Returns the function that gives a scalar function's second derivatives. */
  public static Function<Tensor, Tensor> hessian(Function<Tensor, Tensor> function) {
    return input -> hessian(function, input);
  }

  /**
   * Returns a function with the same values as another, and a gradient of your own for its input.
   * Tensors that it captures keep their ordinary gradient. The rule may run after the function has
   * returned, so it should use no traced tensor but its arguments.
   *
   * {@snippet :
   * Function<Tensor, Tensor> straightThrough = customGradient(Tensor::round, (x, y, g) -> g);
   * }
   */
  public static <I, O> Function<I, O> customGradient(
      Function<I, O> function, GradientRule<I, O> rule) {
    return input -> CustomGradient.apply(function, rule, input);
  }

  /**
   * Returns a tensor, or a tree of them, with the same values but through which no gradient flows.
   */
  public static <T> T stopGradient(T tree) {
    return Trees.map(tensor -> new StopGradient().call(tensor), tree);
  }

  /**
   * Returns a function that applies another to each row of its input, and stacks the results. The
   * rows lie along axis 0 of every tensor in the input and output trees. The function runs once, on
   * tensors that stand for one row and cannot be read, and each of its calls computes all rows.
   *
   * {@snippet :
   * vmap((Tensor row) -> row.div(row.sum())).apply(matrix)
   * }
   */
  public static <I, O> Function<I, O> vmap(Function<I, O> function) {
    return vmap(function, MapAxes.leading());
  }

  /**
   * As {@link #vmap(Function)}, with a choice of axes, and of inputs that all rows share.
   *
   * {@snippet :
   * vmap((Tensor column) -> column.sort(), MapAxes.of(1, 1)).apply(matrix)
   * }
   */
  public static <I, O> Function<I, O> vmap(Function<I, O> function, MapAxes axes) {
    return input -> axes.apply(function, input);
  }

  /**
   * Returns a function that gives the same results as another, sooner. It traces that function once
   * for each structure, type and shape of its input, and runs a plan in which chains of
   * element-wise ops are single loops and memory is reused. Tensors that the function captures
   * become constants, so pass what changes as an argument, or keep it in a {@link Variable}.
   *
   * {@snippet :
   * var step = jit((Params p) -> Trees.map((w, g) -> w.sub(g.mul(0.1)), p, grad(this::loss, p)));
   * for (int i = 0; i < 1000; i++) {
   *   params = step.apply(params);
   * }
   * }
   */
  public static <I, O> Compiled<I, O> jit(Function<I, O> function) {
    return new CompiledFunction<>(function);
  }

  /**
   * Records a function as a graph, by running it once on tensors that have no values. Tensors that
   * it captures become constants. Its uses of variables and generators are recorded in order.
   *
   * {@snippet :
   * Traced<Tensor, Tensor> model = trace(x -> x.matmul(w).relu(), placeholder("x", FLOAT32, -1, 2));
   * model.apply(a);
   * }
   *
   * @param placeholders the function's input, with a {@link #placeholder} for each tensor
   */
  public static <I, O> Traced<I, O> trace(Function<I, O> function, I placeholders) {
    return new TracedFunction<>(function, placeholders);
  }

  /** Describes an input to {@link #trace}. A size of -1 may differ from one run to the next. */
  public static Tensor placeholder(String name, DType dtype, long... sizes) {
    return placeholder(name, dtype, Shape.of(sizes));
  }

  /** Describes an input to {@link #trace}. Its rank must be known. */
  public static Tensor placeholder(String name, DType dtype, Shape shape) {
    return new Placeholder(name, dtype, shape);
  }

  /**
   * Returns a tensor with the same values, whose node in a graph has a name. Outside branches and
   * loops, it can be fed and fetched by that. A name that is taken gets a number.
   *
   * {@snippet :
   * Tensor hidden = named("hidden", x.matmul(w).relu());
   * }
   */
  public static Tensor named(String name, Tensor tensor) {
    return NamedValue.give(name, tensor);
  }

  /** Runs code whose nodes in a graph have names that start with some name and a slash. */
  public static <T extends @Nullable Object> T nameScope(String name, Supplier<T> body) {
    NodeNames.check("nameScope", name);
    return Tracing.within(new Place(name + "/", null), body);
  }

  // Control flow.

  /**
   * Runs one of two branches, which return {@linkplain Trees trees}. Under a trace both are
   * recorded, and each run of the graph takes one. Under {@code vmap} each row takes its own.
   *
   * {@snippet :
   * Tensor y = cond(x.sum().gt(0), () -> x, () -> x.neg());
   * }
   *
   * @param predicate a bool scalar
   * @throws IllegalArgumentException if recorded branches differ in structure, type or shape
   */
  public static <T extends @Nullable Object> T cond(
      Tensor predicate, Supplier<T> whenTrue, Supplier<T> whenFalse) {
    return Branches.cond(predicate, whenTrue, whenFalse);
  }

  /**
   * Repeats a step while a condition holds, and returns the last state, which is a {@linkplain
   * Trees tree}. Under a trace it is recorded as a loop, however many iterations a run will take.
   *
   * {@snippet :
   * Tensor large = whileLoop(s -> s.sum().lt(100), s -> s.mul(2), x);
   * }
   *
   * @param condition gives a bool scalar
   * @throws IllegalArgumentException if a step changes the state's structure, a type or a shape
   * @throws java.util.concurrent.CancellationException if the thread is interrupted
   */
  public static <S> S whileLoop(Function<S, Tensor> condition, UnaryOperator<S> step, S initial) {
    return whileLoop(condition, step, initial, LoopOptions.defaults());
  }

  /** Repeats a step while a condition holds, with a limit, sizes that change, or a name. */
  public static <S> S whileLoop(
      Function<S, Tensor> condition, UnaryOperator<S> step, S initial, LoopOptions options) {
    return WhileLoops.run(condition, step, initial, options.settings());
  }

  /**
   * Carries a state along the first axis of some sequences. Each step takes the state and one row
   * of every sequence, and the steps' outputs are stacked. All three are {@linkplain Trees trees}.
   *
   * {@snippet :
   * Tensor runningTotals = scan((sum, x) -> new Scanned<>(sum.add(x), sum.add(x)), zeros(), xs).output();
   * }
   *
   * @throws IllegalArgumentException if the sequences differ in length, or the steps in the
   *     structure, a type or a shape of what they return
   * @throws java.util.concurrent.CancellationException if the thread is interrupted
   */
  public static <S, X, Y extends @Nullable Object> Scanned<S, Y> scan(
      BiFunction<S, X, Scanned<S, Y>> step, S initial, X sequences) {
    return scan(step, initial, sequences, LoopOptions.defaults());
  }

  /** Carries a state along some sequences, with a limit, sizes that change, or a name. */
  public static <S, X, Y extends @Nullable Object> Scanned<S, Y> scan(
      BiFunction<S, X, Scanned<S, Y>> step, S initial, X sequences, LoopOptions options) {
    return Scan.run(step, initial, sequences, options.settings());
  }

  /** Returns the vector width, the threads, the native libraries, and the memory. */
  public static RuntimeInfo info() {
    return new RuntimeInfo();
  }

  /**
   * Starts to load and compile the common loops, on a thread of its own, so that a program's first
   * calls are fast. That takes some seconds of one core, and pauses while other threads make large
   * calls. It also touches 128 MB of native memory, which the pool then keeps for their results.
   * The shell does this as it opens.
   *
   * {@snippet :
   * warmUp().join();   // A server waits before it takes requests.
   * }
   *
   * @return what completes when the work is done. A later call does not start it again.
   */
  public static CompletableFuture<Void> warmUp() {
    return WarmUp.start();
  }

  /**
   * Returns the type that factories and draws give on this thread when none is named. It is float32
   * unless it has been changed.
   */
  public static DType defaultFloat() {
    return DefaultFloat.get();
  }

  /**
   * Sets {@link #defaultFloat} to float32 or float64, for this thread from now on, as for the rest
   * of a shell.
   */
  public static void setDefaultFloat(DType dtype) {
    DefaultFloat.set("setDefaultFloat", dtype);
  }

  /**
   * Runs code with another {@link #defaultFloat}. Other threads keep theirs, even those that the
   * code starts.
   *
   * {@snippet :
   * Tensor x = withDefaultFloat(FLOAT64, () -> linspace(0, 1, 5).add(rng(0).normal(0, 0.1, Shape.of(5))));
   * }
   */
  public static <T extends @Nullable Object> T withDefaultFloat(DType dtype, Supplier<T> body) {
    return DefaultFloat.with(dtype, body);
  }

  /** Runs code that gives no result with another {@link #defaultFloat}. */
  public static void withDefaultFloat(DType dtype, Runnable body) {
    DefaultFloat.with(
        dtype,
        () -> {
          body.run();
          return true;
        });
  }

  /**
   * Returns how many threads work on one call, the calling one included. That starts as the system
   * property {@code balboa.threads}, or else as the processors that the JVM's container may use, up
   * to the environment's {@code OMP_NUM_THREADS}. Spark sets that to the cores of a task.
   */
  public static int threadCount() {
    return Workers.count();
  }

  /**
   * Sets {@link #threadCount} for the whole JVM. With 1, every call runs on its own thread alone.
   *
   * @throws IllegalArgumentException unless it is from 1 to 4,096
   */
  public static void setThreadCount(int count) {
    if (count < 1 || count > Workers.MOST_THREADS) {
      throw new IllegalArgumentException(
          "setThreadCount: the count must be from 1 to %s, not %s."
              .formatted(Workers.MOST_THREADS, count));
    }
    Workers.setCount(count);
  }

  /**
   * Returns how many bytes of native memory tensors may hold. Past it, a call throws {@link
   * OutOfMemoryError}. It starts as the system property {@code balboa.memory.limit}, such as {@code
   * 4g}, or else is what the machine or container has beside the JVM and its present heap.
   */
  public static long nativeMemoryLimit() {
    return MemoryLimit.bytes();
  }

  /**
   * Sets {@link #nativeMemoryLimit} for the whole JVM. Tensors that exist are not affected.
   *
   * {@snippet :
   * setNativeMemoryLimit(2L << 30); // 2 GB
   * }
   *
   * @throws IllegalArgumentException if it is negative
   */
  public static void setNativeMemoryLimit(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException(
          "setNativeMemoryLimit: the limit must be 0 or more bytes, not " + bytes + ".");
    }
    MemoryLimit.set(bytes);
  }

  /** Returns how tensors are printed. */
  public static PrintOptions printOptions() {
    return Printing.options();
  }

  /**
   * Sets how tensors are printed, for the whole JVM.
   *
   * {@snippet :
   * setPrintOptions(printOptions().precision(3));
   * }
   */
  public static void setPrintOptions(PrintOptions options) {
    Printing.setOptions(Objects.requireNonNull(options, "setPrintOptions: the options are null."));
  }
}
