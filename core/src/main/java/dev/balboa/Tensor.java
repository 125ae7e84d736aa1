package dev.balboa;

import dev.balboa.internal.ops.array.BitCast;
import dev.balboa.internal.ops.array.Broadcast;
import dev.balboa.internal.ops.array.Creation;
import dev.balboa.internal.ops.array.Pad;
import dev.balboa.internal.ops.array.Permute;
import dev.balboa.internal.ops.array.Reshape;
import dev.balboa.internal.ops.array.ShapeOf;
import dev.balboa.internal.ops.elementwise.BinaryOps;
import dev.balboa.internal.ops.elementwise.BitOps;
import dev.balboa.internal.ops.elementwise.Cast;
import dev.balboa.internal.ops.elementwise.Clip;
import dev.balboa.internal.ops.elementwise.Comparisons;
import dev.balboa.internal.ops.elementwise.ComplexArithmetic;
import dev.balboa.internal.ops.elementwise.MathOps;
import dev.balboa.internal.ops.elementwise.NextAfter;
import dev.balboa.internal.ops.elementwise.SpecialOps;
import dev.balboa.internal.ops.elementwise.UnaryOps;
import dev.balboa.internal.ops.functions.AdvancedIndexing;
import dev.balboa.internal.ops.functions.Arrangements;
import dev.balboa.internal.ops.functions.AxisStatistics;
import dev.balboa.internal.ops.functions.Counting;
import dev.balboa.internal.ops.functions.Einsum;
import dev.balboa.internal.ops.functions.Grids;
import dev.balboa.internal.ops.functions.Rounding;
import dev.balboa.internal.ops.functions.Sorting;
import dev.balboa.internal.ops.indexing.Take;
import dev.balboa.internal.ops.matmul.Matmul;
import dev.balboa.internal.ops.reduction.ArgMinMax;
import dev.balboa.internal.ops.reduction.Cumulative;
import dev.balboa.internal.ops.reduction.Reduce;
import dev.balboa.internal.ops.reduction.Reducer;
import dev.balboa.internal.ops.reduction.RunningExtreme;
import dev.balboa.internal.ops.reduction.SoftmaxOp;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.Dispatch;
import dev.balboa.internal.tensor.Elements;
import dev.balboa.internal.tensor.JavaArrays;
import dev.balboa.internal.tensor.RawBytes;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Tracer;
import dev.balboa.internal.tensor.index.IndexParser;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;

/**
 * An immutable array of any rank, with NumPy's values. There is nothing to close, and threads may
 * share one. {@link Balboa} has the factories.
 *
 * {@snippet :
 * Tensor a = tensor(new float[][] {{1, 2}, {3, 4}});
 * a.sub(a.mean(keepDims(1))).matmul(a.transpose()).relu().sum().item();
 * }
 *
 * <p>Operands broadcast, and negative axes count from the end. A Java scalar takes the tensor's
 * type where it can: {@code x.mul(0.5)} keeps a float type, and an integer that the tensor's type
 * cannot hold is an error. An integer tensor with a float tensor takes the float's type. Where
 * integers must become floats by themselves, those of 32 or 64 bits give float64, and the others
 * float32.
 *
 * <p>A wrong shape, type, axis or index throws {@link IllegalArgumentException} or {@link
 * IndexOutOfBoundsException}. Using a released tensor, or reading a traced one, throws {@link
 * IllegalStateException}. {@code equals} is identity; {@link #arrayEqual} compares values. {@code
 * toString} gives the type and shape, and then the values as NumPy prints them.
 *
 * <p>Serialising writes the type, the shape and the elements, in a form that every later release
 * reads. The tensor that is read belongs to no scope.
 */
public sealed interface Tensor extends GraphValue, Serializable permits Dense, Tracer {
  // Type and shape.

  /** Returns the type of the elements. */
  DType dtype();

  /**
   * Returns the shape. In a trace it holds -1 for a size that is known only when the graph runs.
   */
  @Override
  Shape shape();

  /** Returns the number of axes. */
  default int rank() {
    return shape().rank();
  }

  /**
   * Returns the size along an axis.
   *
   * @throws IllegalStateException if it is known only when the graph runs; see {@link #shapeTensor}
   */
  default long size(int axis) {
    return ShapeOf.knownSize(this, axis);
  }

  /**
   * Returns the sizes as an int64 vector, which in a trace has those of each run. {@code reshape},
   * {@code broadcastTo}, the factories and the draws accept it.
   */
  default Tensor shapeTensor() {
    return new ShapeOf().call(this);
  }

  // Reading values.

  /** Returns the value of a tensor that has one element. */
  default double item() {
    return Scalars.toDouble(dtype(), JavaArrays.onlyElement("item", this));
  }

  /** Returns one element of a vector, as a double. It allocates nothing. */
  default double getDouble(long i) {
    return Scalars.toDouble(dtype(), Elements.bits(this, i));
  }

  /** Returns one element of a matrix, as a double. It allocates nothing. */
  default double getDouble(long i, long j) {
    return Scalars.toDouble(dtype(), Elements.bits(this, i, j));
  }

  /** Returns one element of a tensor of rank 3, as a double. It allocates nothing. */
  default double getDouble(long i, long j, long k) {
    return Scalars.toDouble(dtype(), Elements.bits(this, i, j, k));
  }

  /** Returns one element of a tensor of any rank, as a double. */
  default double getDouble(long... indices) {
    return Scalars.toDouble(dtype(), Elements.bits(this, indices));
  }

  /** Returns one element of a vector, cast to int64. It allocates nothing. */
  default long getLong(long i) {
    return Scalars.toLong(dtype(), Elements.bits(this, i));
  }

  /** Returns one element of a matrix, cast to int64. It allocates nothing. */
  default long getLong(long i, long j) {
    return Scalars.toLong(dtype(), Elements.bits(this, i, j));
  }

  /** Returns one element of a tensor of rank 3, cast to int64. It allocates nothing. */
  default long getLong(long i, long j, long k) {
    return Scalars.toLong(dtype(), Elements.bits(this, i, j, k));
  }

  /** Returns one element of a tensor of any rank, cast to int64. */
  default long getLong(long... indices) {
    return Scalars.toLong(dtype(), Elements.bits(this, indices));
  }

  /**
   * Returns whether one element is other than 0. A scalar takes no index.
   *
   * {@snippet :
   * if (x.isNan().any().getBoolean()) {
   *   throw new ArithmeticException("diverged");
   * }
   * }
   */
  default boolean getBoolean(long... indices) {
    return getDouble(indices) != 0;
  }

  /** Copies the elements in row-major order, cast to float32. */
  default float[] toFloatArray() {
    return JavaArrays.toArray("toFloatArray", this, DType.FLOAT32, float[]::new);
  }

  /** Copies the elements in row-major order, cast to float64. */
  default double[] toDoubleArray() {
    return JavaArrays.toArray("toDoubleArray", this, DType.FLOAT64, double[]::new);
  }

  /** Copies the elements in row-major order, cast to int32. */
  default int[] toIntArray() {
    return JavaArrays.toArray("toIntArray", this, DType.INT32, int[]::new);
  }

  /** Copies the elements in row-major order, cast to int64. A uint64 keeps its bits. */
  default long[] toLongArray() {
    return JavaArrays.toArray("toLongArray", this, DType.INT64, long[]::new);
  }

  /** Copies the elements in row-major order, as whether each is not zero. */
  default boolean[] toBooleanArray() {
    return JavaArrays.toArray("toBooleanArray", this, DType.BOOL, boolean[]::new);
  }

  /** Copies the elements in row-major order, cast to int8. A uint8 keeps its bits. */
  default byte[] toByteArray() {
    return JavaArrays.toArray("toByteArray", this, DType.INT8, byte[]::new);
  }

  /** Copies the elements in row-major order, cast to int16. A uint16 keeps its bits. */
  default short[] toShortArray() {
    return JavaArrays.toArray("toShortArray", this, DType.INT16, short[]::new);
  }

  /**
   * Copies the elements into a nested primitive array of this rank: {@code
   * a.toArray(float[][].class)}.
   */
  default <A> A toArray(Class<A> arrayType) {
    return JavaArrays.toNested(this, arrayType);
  }

  /**
   * Writes the elements in row-major order and in the buffer's byte order, and moves its position
   * past them.
   */
  default void copyTo(ByteBuffer target) {
    RawBytes.copyTo(this, target);
  }

  /**
   * Writes the elements to the start of a segment, in row-major order and the machine's byte order.
   */
  default void copyTo(MemorySegment target) {
    RawBytes.copyTo(this, target, ByteOrder.nativeOrder());
  }

  /** Returns the elements in row-major order, as doubles. */
  default DoubleStream doubles() {
    return RawBytes.bits("doubles", this).mapToDouble(bits -> Scalars.toDouble(dtype(), bits));
  }

  /** Returns the elements in row-major order, cast to int64. */
  default LongStream longs() {
    return RawBytes.bits("longs", this).map(bits -> Scalars.toLong(dtype(), bits));
  }

  /** Returns whether another tensor has the same shape and equal values. NaN equals nothing. */
  default boolean arrayEqual(Tensor other) {
    return Comparisons.arrayEqual(this, other);
  }

  // Storage.

  /** Takes this tensor out of every {@linkplain Balboa#scope(Runnable) scope}, and returns it. */
  default Tensor keep() {
    Scopes.keep(this);
    return this;
  }

  /** Returns a contiguous copy. Unlike a view, it lets go of the tensor that it came from. */
  default Tensor copy() {
    return Cast.copy(this);
  }

  /**
   * Converts the elements. Floats round to the nearest float and truncate to an integer, and
   * integers wrap. As in NumPy, a float that the integer type cannot hold gives an arbitrary value.
   */
  default Tensor cast(DType dtype) {
    return Cast.apply(this, dtype);
  }

  /**
   * Reads the same bytes as another type, with no gradient. A narrower type adds a last axis for
   * each element's parts, in the machine's byte order, and a wider one takes such an axis away.
   *
   * {@snippet :
   * tensor(1f).bitCast(INT32)   // 1065353216
   * tensor(1f).bitCast(UINT8)   // [  0   0 128  63]
   * }
   */
  default Tensor bitCast(DType dtype) {
    return new BitCast(dtype).call(this);
  }

  // Arithmetic.

  /** Adds element by element. Integers wrap. */
  default Tensor add(Tensor other) {
    return BinaryOps.ADD.apply(this, other);
  }

  /** Adds a number. */
  default Tensor add(long other) {
    return BinaryOps.ADD.apply(this, other);
  }

  /** Adds a number. */
  default Tensor add(double other) {
    return BinaryOps.ADD.apply(this, other);
  }

  /** Subtracts element by element. */
  default Tensor sub(Tensor other) {
    return BinaryOps.SUB.apply(this, other);
  }

  /** Subtracts a number. */
  default Tensor sub(long other) {
    return BinaryOps.SUB.apply(this, other);
  }

  /** Subtracts a number. */
  default Tensor sub(double other) {
    return BinaryOps.SUB.apply(this, other);
  }

  /** Multiplies element by element. */
  default Tensor mul(Tensor other) {
    return BinaryOps.MUL.apply(this, other);
  }

  /** Multiplies by a number. */
  default Tensor mul(long other) {
    return BinaryOps.MUL.apply(this, other);
  }

  /** Multiplies by a number. */
  default Tensor mul(double other) {
    return BinaryOps.MUL.apply(this, other);
  }

  /** Divides element by element. Integers become floats. */
  default Tensor div(Tensor other) {
    return BinaryOps.DIV.apply(this, other);
  }

  /** Divides by a number. Integers become floats. */
  default Tensor div(long other) {
    return BinaryOps.DIV.apply(this, other);
  }

  /** Divides by a number. Integers become floats. */
  default Tensor div(double other) {
    return BinaryOps.DIV.apply(this, other);
  }

  /** Divides and rounds down. As in NumPy, an integer divided by zero gives 0. */
  default Tensor floorDivide(Tensor other) {
    return BinaryOps.FLOOR_DIVIDE.apply(this, other);
  }

  /** Divides by a number and rounds down. */
  default Tensor floorDivide(long other) {
    return BinaryOps.FLOOR_DIVIDE.apply(this, other);
  }

  /** Divides by a number and rounds down. */
  default Tensor floorDivide(double other) {
    return BinaryOps.FLOOR_DIVIDE.apply(this, other);
  }

  /** Returns what {@code floorDivide} leaves, which has the divisor's sign. */
  default Tensor remainder(Tensor other) {
    return BinaryOps.REMAINDER.apply(this, other);
  }

  /** Returns the remainder by a number, which has that number's sign. */
  default Tensor remainder(long other) {
    return BinaryOps.REMAINDER.apply(this, other);
  }

  /** Returns the remainder by a number, which has that number's sign. */
  default Tensor remainder(double other) {
    return BinaryOps.REMAINDER.apply(this, other);
  }

  /** Returns the remainder that Java's {@code %} gives, which has the dividend's sign. */
  default Tensor fmod(Tensor other) {
    return BinaryOps.FMOD.apply(this, other);
  }

  /** Returns the remainder by a number, with the dividend's sign. */
  default Tensor fmod(long other) {
    return BinaryOps.FMOD.apply(this, other);
  }

  /** Returns the remainder by a number, with the dividend's sign. */
  default Tensor fmod(double other) {
    return BinaryOps.FMOD.apply(this, other);
  }

  /** Returns the larger of each pair, or NaN. A tie halves the gradient. */
  default Tensor maximum(Tensor other) {
    return BinaryOps.MAXIMUM.apply(this, other);
  }

  /** Raises the elements below a number to it. */
  default Tensor maximum(long other) {
    return BinaryOps.MAXIMUM.apply(this, other);
  }

  /** Raises the elements below a number to it. */
  default Tensor maximum(double other) {
    return BinaryOps.MAXIMUM.apply(this, other);
  }

  /** Returns the smaller of each pair, or NaN. A tie halves the gradient. */
  default Tensor minimum(Tensor other) {
    return BinaryOps.MINIMUM.apply(this, other);
  }

  /** Lowers the elements above a number to it. */
  default Tensor minimum(long other) {
    return BinaryOps.MINIMUM.apply(this, other);
  }

  /** Lowers the elements above a number to it. */
  default Tensor minimum(double other) {
    return BinaryOps.MINIMUM.apply(this, other);
  }

  /**
   * Returns the matrix product. Axes before the last two broadcast, and a vector stands for one row
   * on the left or one column on the right.
   */
  default Tensor matmul(Tensor other) {
    return Matmul.apply(this, other);
  }

  /** Raises to a power, element by element. An integer to a negative power is an error. */
  default Tensor pow(Tensor other) {
    return MathOps.POW.apply(this, other);
  }

  /** Raises to a whole power. */
  default Tensor pow(long other) {
    return MathOps.pow(this, other);
  }

  /** Raises to a power. Integers become floats. */
  default Tensor pow(double other) {
    return MathOps.pow(this, other);
  }

  /** Limits the elements to bounds that broadcast. NaN stays, and the upper bound wins. */
  default Tensor clip(Tensor low, Tensor high) {
    return Clip.apply(this, low, high);
  }

  /** Limits the elements to a range. */
  default Tensor clip(long low, long high) {
    return Clip.apply(this, low, high);
  }

  /** Limits the elements to a range. */
  default Tensor clip(double low, double high) {
    return Clip.apply(this, low, high);
  }

  /** Returns the angle of each point whose y is here, and whose x is in another tensor. */
  default Tensor atan2(Tensor other) {
    return MathOps.ATAN2.apply(this, other);
  }

  /** Returns the angle of each point whose y is here, and whose x is a number. */
  default Tensor atan2(double other) {
    return MathOps.ATAN2.apply(this, other);
  }

  /** Returns {@code sqrt(a*a + b*b)}, without overflow. */
  default Tensor hypot(Tensor other) {
    return MathOps.HYPOT.apply(this, other);
  }

  /** Returns {@code sqrt(a*a + b*b)} with a number. */
  default Tensor hypot(double other) {
    return MathOps.HYPOT.apply(this, other);
  }

  /** Returns {@code log(exp(a) + exp(b))}, without overflow. */
  default Tensor logAddExp(Tensor other) {
    return MathOps.LOG_ADD_EXP.apply(this, other);
  }

  /** Returns {@code log(exp(a) + exp(b))} with a number. */
  default Tensor logAddExp(double other) {
    return MathOps.LOG_ADD_EXP.apply(this, other);
  }

  /** Returns these magnitudes with another tensor's signs. */
  default Tensor copySign(Tensor other) {
    return BitOps.COPY_SIGN.apply(this, other);
  }

  /** Returns these magnitudes with a number's sign. */
  default Tensor copySign(double other) {
    return BitOps.COPY_SIGN.apply(this, other);
  }

  /** Returns the next float after each element, in the direction of another. */
  default Tensor nextAfter(Tensor towards) {
    return NextAfter.apply(this, towards);
  }

  /** Returns the next float after each element, in the direction of a number. */
  default Tensor nextAfter(double towards) {
    return nextAfter(Scalars.weak("nextAfter", dtype(), towards));
  }

  /** Returns the bitwise and of integers or truth values. */
  default Tensor bitwiseAnd(Tensor other) {
    return BitOps.AND.apply(this, other);
  }

  /** Returns the bitwise and with a number. */
  default Tensor bitwiseAnd(long other) {
    return BitOps.AND.apply(this, other);
  }

  /** Returns the bitwise or of integers or truth values. */
  default Tensor bitwiseOr(Tensor other) {
    return BitOps.OR.apply(this, other);
  }

  /** Returns the bitwise or with a number. */
  default Tensor bitwiseOr(long other) {
    return BitOps.OR.apply(this, other);
  }

  /** Returns the bitwise exclusive or of integers or truth values. */
  default Tensor bitwiseXor(Tensor other) {
    return BitOps.XOR.apply(this, other);
  }

  /** Returns the bitwise exclusive or with a number. */
  default Tensor bitwiseXor(long other) {
    return BitOps.XOR.apply(this, other);
  }

  /** Shifts integers left. A count past the width gives 0. */
  default Tensor bitwiseLeftShift(Tensor other) {
    return BitOps.LEFT_SHIFT.apply(this, other);
  }

  /** Shifts integers left. */
  default Tensor bitwiseLeftShift(long other) {
    return BitOps.LEFT_SHIFT.apply(this, other);
  }

  /** Shifts integers right, keeping their sign. */
  default Tensor bitwiseRightShift(Tensor other) {
    return BitOps.RIGHT_SHIFT.apply(this, other);
  }

  /** Shifts integers right, keeping their sign. */
  default Tensor bitwiseRightShift(long other) {
    return BitOps.RIGHT_SHIFT.apply(this, other);
  }

  /** Flips every bit of integers or truth values. */
  default Tensor bitwiseInvert() {
    return BitOps.invert(this);
  }

  /** Returns the sums of products along the last axis. The other axes broadcast. */
  default Tensor vecdot(Tensor other) {
    return vecdot(other, -1);
  }

  /** Returns the sums of products along an axis of each operand. */
  default Tensor vecdot(Tensor other, int axis) {
    return Einsum.vecdot(this, other, axis);
  }

  /** Sums products over this tensor's last few axes and another's first few. */
  default Tensor tensordot(Tensor other, int axes) {
    return Einsum.tensordot(this, other, axes);
  }

  /** Sums products over pairs of axes. This tensor's other axes come first in the result. */
  default Tensor tensordot(Tensor other, int[] axes, int[] otherAxes) {
    return Einsum.tensordot(this, other, axes, otherAxes);
  }

  // Functions of each element.

  /** Returns the negation. */
  default Tensor neg() {
    return UnaryOps.NEG.apply(this);
  }

  /** Returns the magnitude. */
  default Tensor abs() {
    return UnaryOps.ABS.apply(this);
  }

  /** Returns the real part of each element. That of a real tensor is the tensor itself. */
  default Tensor real() {
    return this;
  }

  /** Returns the imaginary part of each element, which for a real tensor is 0. */
  default Tensor imag() {
    return Creation.zerosView(Dispatch.usable("imag", this));
  }

  /** Returns the complex conjugate of each element. That of a real tensor is the tensor itself. */
  default Tensor conj() {
    return ComplexArithmetic.conj(this);
  }

  /** Returns each element's angle in the complex plane, in radians from -pi to pi. */
  default Tensor angle() {
    return ComplexArithmetic.angle(this);
  }

  /** Returns -1, 0 or 1, or NaN. */
  default Tensor sign() {
    return UnaryOps.SIGN.apply(this);
  }

  /** Returns the square root. */
  default Tensor sqrt() {
    return UnaryOps.SQRT.apply(this);
  }

  /** Returns the cube root of each element, which is negative for a negative one. */
  default Tensor cbrt() {
    return MathOps.CBRT.apply(this);
  }

  /** Returns e to the power of each element. */
  default Tensor exp() {
    return UnaryOps.EXP.apply(this);
  }

  /** Returns the natural logarithm. */
  default Tensor log() {
    return UnaryOps.LOG.apply(this);
  }

  /** Returns the hyperbolic tangent. */
  default Tensor tanh() {
    return UnaryOps.TANH.apply(this);
  }

  /** Returns {@code 1 / (1 + exp(-x))}. */
  default Tensor sigmoid() {
    return UnaryOps.SIGMOID.apply(this);
  }

  /** Replaces negative elements by 0. NaN stays. */
  default Tensor relu() {
    return UnaryOps.RELU.apply(this);
  }

  /** Returns the square. */
  default Tensor square() {
    return MathOps.SQUARE.apply(this);
  }

  /** Returns 1 over each element. Integers become floats. */
  default Tensor reciprocal() {
    return MathOps.RECIPROCAL.apply(this);
  }

  /** Returns {@code exp(x) - 1}, which keeps its digits near 0. */
  default Tensor expm1() {
    return MathOps.EXPM1.apply(this);
  }

  /** Returns {@code log(1 + x)}, which keeps its digits near 0. */
  default Tensor log1p() {
    return MathOps.LOG1P.apply(this);
  }

  /** Returns the logarithm to base 2. */
  default Tensor log2() {
    return MathOps.LOG2.apply(this);
  }

  /** Returns the logarithm to base 10. */
  default Tensor log10() {
    return MathOps.LOG10.apply(this);
  }

  /** Returns the sine of radians. */
  default Tensor sin() {
    return MathOps.SIN.apply(this);
  }

  /** Returns the cosine of radians. */
  default Tensor cos() {
    return MathOps.COS.apply(this);
  }

  /** Returns the tangent of radians. */
  default Tensor tan() {
    return MathOps.TAN.apply(this);
  }

  /** Returns the inverse sine. */
  default Tensor asin() {
    return MathOps.ASIN.apply(this);
  }

  /** Returns the inverse cosine. */
  default Tensor acos() {
    return MathOps.ACOS.apply(this);
  }

  /** Returns the inverse tangent. */
  default Tensor atan() {
    return MathOps.ATAN.apply(this);
  }

  /** Returns the hyperbolic sine. */
  default Tensor sinh() {
    return MathOps.SINH.apply(this);
  }

  /** Returns the hyperbolic cosine. */
  default Tensor cosh() {
    return MathOps.COSH.apply(this);
  }

  /** Returns the inverse hyperbolic sine. */
  default Tensor asinh() {
    return MathOps.ASINH.apply(this);
  }

  /** Returns the inverse hyperbolic cosine. */
  default Tensor acosh() {
    return MathOps.ACOSH.apply(this);
  }

  /** Returns the inverse hyperbolic tangent. */
  default Tensor atanh() {
    return MathOps.ATANH.apply(this);
  }

  /** Returns the error function. */
  default Tensor erf() {
    return MathOps.ERF.apply(this);
  }

  /** Returns {@code 1 - erf(x)}, which keeps its digits for large x. */
  default Tensor erfc() {
    return MathOps.ERFC.apply(this);
  }

  /** Returns the inverse error function. */
  default Tensor erfinv() {
    return MathOps.ERFINV.apply(this);
  }

  /** Returns the logarithm of the gamma function's magnitude. */
  default Tensor lgamma() {
    return MathOps.LGAMMA.apply(this);
  }

  /** Returns the derivative of {@link #lgamma}. */
  default Tensor digamma() {
    return MathOps.DIGAMMA.apply(this);
  }

  /** Returns the derivative of {@link #digamma} of some order, which may be 0. */
  default Tensor polygamma(int order) {
    return SpecialOps.polygamma(order, this);
  }

  /** Rounds down. Integers stay as they are. */
  default Tensor floor() {
    return MathOps.FLOOR.apply(this);
  }

  /** Rounds up. Integers stay as they are. */
  default Tensor ceil() {
    return MathOps.CEIL.apply(this);
  }

  /** Rounds to the nearest whole number, and a tie to the even one. */
  default Tensor round() {
    return MathOps.ROUND.apply(this);
  }

  /** Rounds to so many decimals, and a tie to even. With -2, it rounds to hundreds. */
  default Tensor round(int decimals) {
    return Rounding.toDecimals(this, decimals);
  }

  /** Rounds towards zero. */
  default Tensor trunc() {
    return MathOps.TRUNC.apply(this);
  }

  /** Returns where the sign bit is set, as it is for -0.0. */
  default Tensor signBit() {
    return BitOps.SIGN_BIT.apply(this);
  }

  /** Returns where the elements are NaN. */
  default Tensor isNan() {
    return UnaryOps.IS_NAN.apply(this);
  }

  /** Returns where the elements are infinite. */
  default Tensor isInf() {
    return UnaryOps.IS_INF.apply(this);
  }

  /** Returns where the elements are neither infinite nor NaN. */
  default Tensor isFinite() {
    return UnaryOps.IS_FINITE.apply(this);
  }

  // Comparisons and logic.

  /** Returns where the elements are equal to those of another tensor. */
  default Tensor eq(Tensor other) {
    return Comparisons.EQ.apply(this, other);
  }

  /** Returns where the elements are equal to a number. */
  default Tensor eq(long other) {
    return Comparisons.EQ.apply(this, other);
  }

  /** Returns where the elements are equal to a number. */
  default Tensor eq(double other) {
    return Comparisons.EQ.apply(this, other);
  }

  /** Returns where the elements are not equal to those of another tensor. */
  default Tensor ne(Tensor other) {
    return Comparisons.NE.apply(this, other);
  }

  /** Returns where the elements are not equal to a number. */
  default Tensor ne(long other) {
    return Comparisons.NE.apply(this, other);
  }

  /** Returns where the elements are not equal to a number. */
  default Tensor ne(double other) {
    return Comparisons.NE.apply(this, other);
  }

  /** Returns where the elements are less than those of another tensor. */
  default Tensor lt(Tensor other) {
    return Comparisons.LT.apply(this, other);
  }

  /** Returns where the elements are less than a number. */
  default Tensor lt(long other) {
    return Comparisons.LT.apply(this, other);
  }

  /** Returns where the elements are less than a number. */
  default Tensor lt(double other) {
    return Comparisons.LT.apply(this, other);
  }

  /** Returns where the elements are at most those of another tensor. */
  default Tensor le(Tensor other) {
    return Comparisons.LE.apply(this, other);
  }

  /** Returns where the elements are at most a number. */
  default Tensor le(long other) {
    return Comparisons.LE.apply(this, other);
  }

  /** Returns where the elements are at most a number. */
  default Tensor le(double other) {
    return Comparisons.LE.apply(this, other);
  }

  /** Returns where the elements are greater than those of another tensor. */
  default Tensor gt(Tensor other) {
    return Comparisons.GT.apply(this, other);
  }

  /** Returns where the elements are greater than a number. */
  default Tensor gt(long other) {
    return Comparisons.GT.apply(this, other);
  }

  /** Returns where the elements are greater than a number. */
  default Tensor gt(double other) {
    return Comparisons.GT.apply(this, other);
  }

  /** Returns where the elements are at least those of another tensor. */
  default Tensor ge(Tensor other) {
    return Comparisons.GE.apply(this, other);
  }

  /** Returns where the elements are at least a number. */
  default Tensor ge(long other) {
    return Comparisons.GE.apply(this, other);
  }

  /** Returns where the elements are at least a number. */
  default Tensor ge(double other) {
    return Comparisons.GE.apply(this, other);
  }

  /** Returns where both elements are true or not zero. */
  default Tensor logicalAnd(Tensor other) {
    return Comparisons.LOGICAL_AND.apply(this, other);
  }

  /** Returns where either element is true or not zero. */
  default Tensor logicalOr(Tensor other) {
    return Comparisons.LOGICAL_OR.apply(this, other);
  }

  /** Returns where exactly one element is true or not zero. */
  default Tensor logicalXor(Tensor other) {
    return Comparisons.LOGICAL_XOR.apply(this, other);
  }

  /** Returns where the elements are false or zero. */
  default Tensor logicalNot() {
    return UnaryOps.LOGICAL_NOT.apply(this);
  }

  /** Returns where the elements are close to another tensor's, within NumPy's 1e-5 and 1e-8. */
  default Tensor isClose(Tensor other) {
    return isClose(other, 1e-5, 1e-8);
  }

  /**
   * Returns where {@code |this - other| <= absolute + relative * |other|}. NaN is close to nothing.
   */
  default Tensor isClose(Tensor other, double relative, double absolute) {
    return Comparisons.isClose("isClose", this, other, relative, absolute);
  }

  /** Returns whether every element is close to another tensor's, within NumPy's 1e-5 and 1e-8. */
  default boolean allClose(Tensor other) {
    return allClose(other, 1e-5, 1e-8);
  }

  /** Returns whether {@link #isClose(Tensor, double, double)} holds everywhere. */
  default boolean allClose(Tensor other, double relative, double absolute) {
    return JavaArrays.onlyElement(
            "allClose", Comparisons.isClose("allClose", this, other, relative, absolute).all())
        != 0;
  }

  // Reductions.

  /** Returns the sum over the given axes, or over all. Integers are summed in 64 bits. */
  default Tensor sum(int... axes) {
    return Reduce.sum(this, axes, false);
  }

  /** Returns the sum over axes that stay with size 1. */
  default Tensor sum(KeepDims axes) {
    return Reduce.sum(this, axes.axes(), true);
  }

  /** Returns the mean over the given axes, or over all. */
  default Tensor mean(int... axes) {
    return Reduce.mean(this, axes, false);
  }

  /** Returns the mean over axes that stay with size 1. */
  default Tensor mean(KeepDims axes) {
    return Reduce.mean(this, axes.axes(), true);
  }

  /**
   * Returns the largest element over the given axes, or over all. NaN wins, and ties share the
   * gradient.
   */
  default Tensor max(int... axes) {
    return Reduce.extreme("max", Reducer.MAX, this, axes, false);
  }

  /** Returns the largest element over axes that stay with size 1. */
  default Tensor max(KeepDims axes) {
    return Reduce.extreme("max", Reducer.MAX, this, axes.axes(), true);
  }

  /**
   * Returns the smallest element over the given axes, or over all. NaN wins, and ties share the
   * gradient.
   */
  default Tensor min(int... axes) {
    return Reduce.extreme("min", Reducer.MIN, this, axes, false);
  }

  /** Returns the smallest element over axes that stay with size 1. */
  default Tensor min(KeepDims axes) {
    return Reduce.extreme("min", Reducer.MIN, this, axes.axes(), true);
  }

  /** Returns whether any element is true over the given axes, or over all. */
  default Tensor any(int... axes) {
    return Reduce.logical("any", Reducer.ANY, this, axes, false);
  }

  /** Returns whether any element is true over axes that stay with size 1. */
  default Tensor any(KeepDims axes) {
    return Reduce.logical("any", Reducer.ANY, this, axes.axes(), true);
  }

  /** Returns whether every element is true over the given axes, or over all. */
  default Tensor all(int... axes) {
    return Reduce.logical("all", Reducer.ALL, this, axes, false);
  }

  /** Returns whether every element is true over axes that stay with size 1. */
  default Tensor all(KeepDims axes) {
    return Reduce.logical("all", Reducer.ALL, this, axes.axes(), true);
  }

  /** Returns the row-major position of the first largest element, or of the first NaN. */
  default Tensor argmax() {
    return ArgMinMax.apply("argmax", Reducer.MAX, this, new int[0], false);
  }

  /** Returns the positions along an axis of the first largest element, or of the first NaN. */
  default Tensor argmax(int axis) {
    return ArgMinMax.apply("argmax", Reducer.MAX, this, new int[] {axis}, false);
  }

  /** Returns the positions of the first largest element along an axis that stays with size 1. */
  default Tensor argmax(KeepDims axis) {
    return ArgMinMax.apply("argmax", Reducer.MAX, this, axis.axes(), true);
  }

  /** Returns the row-major position of the first smallest element, or of the first NaN. */
  default Tensor argmin() {
    return ArgMinMax.apply("argmin", Reducer.MIN, this, new int[0], false);
  }

  /** Returns the positions along an axis of the first smallest element, or of the first NaN. */
  default Tensor argmin(int axis) {
    return ArgMinMax.apply("argmin", Reducer.MIN, this, new int[] {axis}, false);
  }

  /** Returns the positions of the first smallest element along an axis that stays with size 1. */
  default Tensor argmin(KeepDims axis) {
    return ArgMinMax.apply("argmin", Reducer.MIN, this, axis.axes(), true);
  }

  /** Returns the product over the given axes, or over all. Integers are multiplied in 64 bits. */
  default Tensor prod(int... axes) {
    return AxisStatistics.axes("prod", this, axes).prod();
  }

  /** Returns the product over axes that stay with size 1. */
  default Tensor prod(KeepDims axes) {
    return AxisStatistics.axes("prod", this, axes).prod();
  }

  /** Returns how many elements are not zero over the given axes, or over all. */
  default Tensor countNonzero(int... axes) {
    return AxisStatistics.axes("countNonzero", this, axes).countNonzero();
  }

  /** Returns how many elements are not zero over axes that stay with size 1. */
  default Tensor countNonzero(KeepDims axes) {
    return AxisStatistics.axes("countNonzero", this, axes).countNonzero();
  }

  /** Returns {@code log(sum(exp(x)))} over the given axes, or over all. It does not overflow. */
  default Tensor logSumExp(int... axes) {
    return AxisStatistics.axes("logSumExp", this, axes).logSumExp();
  }

  /** Returns {@code log(sum(exp(x)))} over axes that stay with size 1. */
  default Tensor logSumExp(KeepDims axes) {
    return AxisStatistics.axes("logSumExp", this, axes).logSumExp();
  }

  /** Returns the population variance over the given axes, or over all. */
  default Tensor var(int... axes) {
    return var(new Correction(0), axes);
  }

  /** Returns the population variance over axes that stay with size 1. */
  default Tensor var(KeepDims axes) {
    return var(new Correction(0), axes);
  }

  /** Returns the corrected variance over the given axes, or over all. */
  default Tensor var(Correction correction, int... axes) {
    return AxisStatistics.axes("var", this, axes).var(correction);
  }

  /** Returns the corrected variance over axes that stay with size 1. */
  default Tensor var(Correction correction, KeepDims axes) {
    return AxisStatistics.axes("var", this, axes).var(correction);
  }

  /** Returns the population standard deviation over the given axes, or over all. */
  default Tensor std(int... axes) {
    return std(new Correction(0), axes);
  }

  /** Returns the population standard deviation over axes that stay with size 1. */
  default Tensor std(KeepDims axes) {
    return std(new Correction(0), axes);
  }

  /** Returns the corrected standard deviation over the given axes, or over all. */
  default Tensor std(Correction correction, int... axes) {
    return AxisStatistics.axes("std", this, axes).std(correction);
  }

  /** Returns the corrected standard deviation over axes that stay with size 1. */
  default Tensor std(Correction correction, KeepDims axes) {
    return AxisStatistics.axes("std", this, axes).std(correction);
  }

  /** Returns the population variance without NaN over the given axes, or over all. */
  default Tensor nanVar(int... axes) {
    return nanVar(new Correction(0), axes);
  }

  /** Returns the population variance without NaN over axes that stay with size 1. */
  default Tensor nanVar(KeepDims axes) {
    return nanVar(new Correction(0), axes);
  }

  /** Returns the corrected variance without NaN over the given axes, or over all. */
  default Tensor nanVar(Correction correction, int... axes) {
    return AxisStatistics.axes("nanVar", this, axes).nanVar(correction);
  }

  /** Returns the corrected variance without NaN over axes that stay with size 1. */
  default Tensor nanVar(Correction correction, KeepDims axes) {
    return AxisStatistics.axes("nanVar", this, axes).nanVar(correction);
  }

  /** Returns the population standard deviation without NaN over the given axes, or over all. */
  default Tensor nanStd(int... axes) {
    return nanStd(new Correction(0), axes);
  }

  /** Returns the population standard deviation without NaN over axes that stay with size 1. */
  default Tensor nanStd(KeepDims axes) {
    return nanStd(new Correction(0), axes);
  }

  /** Returns the corrected standard deviation without NaN over the given axes, or over all. */
  default Tensor nanStd(Correction correction, int... axes) {
    return AxisStatistics.axes("nanStd", this, axes).nanStd(correction);
  }

  /** Returns the corrected standard deviation without NaN over axes that stay with size 1. */
  default Tensor nanStd(Correction correction, KeepDims axes) {
    return AxisStatistics.axes("nanStd", this, axes).nanStd(correction);
  }

  /** Returns the median over the given axes, or over all. */
  default Tensor median(int... axes) {
    return AxisStatistics.axes("median", this, axes).quantile(Balboa.tensor(0.5), false);
  }

  /** Returns the median over axes that stay with size 1. */
  default Tensor median(KeepDims axes) {
    return AxisStatistics.axes("median", this, axes).quantile(Balboa.tensor(0.5), false);
  }

  /**
   * Returns a quantile over the given axes, or over all. It lies from 0 to 1, and is interpolated
   * linearly.
   */
  default Tensor quantile(double q, int... axes) {
    return AxisStatistics.axes("quantile", this, axes).quantile(Balboa.tensor(q), false);
  }

  /** Returns a quantile over axes that stay with size 1. */
  default Tensor quantile(double q, KeepDims axes) {
    return AxisStatistics.axes("quantile", this, axes).quantile(Balboa.tensor(q), false);
  }

  /** Returns several quantiles over the given axes, or over all. Their axes come first. */
  default Tensor quantile(Tensor q, int... axes) {
    return AxisStatistics.axes("quantile", this, axes).quantile(q, false);
  }

  /** Returns several quantiles over axes that stay with size 1. */
  default Tensor quantile(Tensor q, KeepDims axes) {
    return AxisStatistics.axes("quantile", this, axes).quantile(q, false);
  }

  /** Returns the median without NaN over the given axes, or over all. */
  default Tensor nanMedian(int... axes) {
    return AxisStatistics.axes("nanMedian", this, axes).quantile(Balboa.tensor(0.5), true);
  }

  /** Returns the median without NaN over axes that stay with size 1. */
  default Tensor nanMedian(KeepDims axes) {
    return AxisStatistics.axes("nanMedian", this, axes).quantile(Balboa.tensor(0.5), true);
  }

  /**
   * Returns a quantile without NaN over the given axes, or over all. It lies from 0 to 1, and is
   * interpolated linearly.
   */
  default Tensor nanQuantile(double q, int... axes) {
    return AxisStatistics.axes("nanQuantile", this, axes).quantile(Balboa.tensor(q), true);
  }

  /** Returns a quantile without NaN over axes that stay with size 1. */
  default Tensor nanQuantile(double q, KeepDims axes) {
    return AxisStatistics.axes("nanQuantile", this, axes).quantile(Balboa.tensor(q), true);
  }

  /**
   * Returns several quantiles without NaN over the given axes, or over all. Their axes come first.
   */
  default Tensor nanQuantile(Tensor q, int... axes) {
    return AxisStatistics.axes("nanQuantile", this, axes).quantile(q, true);
  }

  /** Returns several quantiles without NaN over axes that stay with size 1. */
  default Tensor nanQuantile(Tensor q, KeepDims axes) {
    return AxisStatistics.axes("nanQuantile", this, axes).quantile(q, true);
  }

  /** Returns the sum without NaN over the given axes, or over all. */
  default Tensor nanSum(int... axes) {
    return AxisStatistics.axes("nanSum", this, axes).nanSum();
  }

  /** Returns the sum without NaN over axes that stay with size 1. */
  default Tensor nanSum(KeepDims axes) {
    return AxisStatistics.axes("nanSum", this, axes).nanSum();
  }

  /** Returns the product without NaN over the given axes, or over all. */
  default Tensor nanProd(int... axes) {
    return AxisStatistics.axes("nanProd", this, axes).nanProd();
  }

  /** Returns the product without NaN over axes that stay with size 1. */
  default Tensor nanProd(KeepDims axes) {
    return AxisStatistics.axes("nanProd", this, axes).nanProd();
  }

  /** Returns the mean without NaN over the given axes, or over all. */
  default Tensor nanMean(int... axes) {
    return AxisStatistics.axes("nanMean", this, axes).nanMean();
  }

  /** Returns the mean without NaN over axes that stay with size 1. */
  default Tensor nanMean(KeepDims axes) {
    return AxisStatistics.axes("nanMean", this, axes).nanMean();
  }

  /**
   * Returns the largest element but NaN over the given axes, or over all. With nothing else, it is
   * NaN.
   */
  default Tensor nanMax(int... axes) {
    return AxisStatistics.axes("nanMax", this, axes).nanExtreme(Reducer.MAX);
  }

  /** Returns the largest element but NaN over axes that stay with size 1. */
  default Tensor nanMax(KeepDims axes) {
    return AxisStatistics.axes("nanMax", this, axes).nanExtreme(Reducer.MAX);
  }

  /**
   * Returns the row-major position of the first largest element but NaN, of which there must be
   * one.
   */
  default Tensor nanArgmax() {
    return AxisStatistics.nanArgExtreme("nanArgmax", Reducer.MAX, this);
  }

  /** Returns the positions along an axis of the first largest element but NaN. */
  default Tensor nanArgmax(int axis) {
    return AxisStatistics.nanArgExtreme("nanArgmax", Reducer.MAX, this, axis);
  }

  /**
   * Returns the smallest element but NaN over the given axes, or over all. With nothing else, it is
   * NaN.
   */
  default Tensor nanMin(int... axes) {
    return AxisStatistics.axes("nanMin", this, axes).nanExtreme(Reducer.MIN);
  }

  /** Returns the smallest element but NaN over axes that stay with size 1. */
  default Tensor nanMin(KeepDims axes) {
    return AxisStatistics.axes("nanMin", this, axes).nanExtreme(Reducer.MIN);
  }

  /**
   * Returns the row-major position of the first smallest element but NaN, of which there must be
   * one.
   */
  default Tensor nanArgmin() {
    return AxisStatistics.nanArgExtreme("nanArgmin", Reducer.MIN, this);
  }

  /** Returns the positions along an axis of the first smallest element but NaN. */
  default Tensor nanArgmin(int axis) {
    return AxisStatistics.nanArgExtreme("nanArgmin", Reducer.MIN, this, axis);
  }

  /** Returns the running sums of the flattened elements. */
  default Tensor cumulativeSum() {
    return flatten().cumulativeSum(0);
  }

  /** Returns the running sums along an axis. Integers run in 64 bits. */
  default Tensor cumulativeSum(int axis) {
    return Cumulative.apply(this, axis, false);
  }

  /** Returns the running products of the flattened elements. */
  default Tensor cumulativeProd() {
    return flatten().cumulativeProd(0);
  }

  /** Returns the running products along an axis. Integers run in 64 bits. */
  default Tensor cumulativeProd(int axis) {
    return Cumulative.apply(this, axis, true);
  }

  /** Returns the largest element so far along an axis. NaN stays once it has been met. */
  default Tensor cumulativeMax(int axis) {
    return RunningExtreme.apply(this, axis, true);
  }

  /** Returns the smallest element so far along an axis. NaN stays once it has been met. */
  default Tensor cumulativeMin(int axis) {
    return RunningExtreme.apply(this, axis, false);
  }

  /** Returns the differences of neighbours along the last axis. */
  default Tensor diff() {
    return diff(1, -1);
  }

  /** Returns the differences of neighbours along an axis, taken some number of times. */
  default Tensor diff(int times, int axis) {
    return Arrangements.diff(this, times, axis);
  }

  /** Returns {@code exp(x) / sum(exp(x))} along an axis, without overflow. */
  default Tensor softmax(int axis) {
    return SoftmaxOp.apply(this, axis, false);
  }

  /** Returns the logarithm of {@link #softmax}, without underflow. */
  default Tensor logSoftmax(int axis) {
    return SoftmaxOp.apply(this, axis, true);
  }

  // Sorting, searching and counting.

  /** Sorts along the last axis, with NaN last. */
  default Tensor sort() {
    return sort(-1);
  }

  /** Sorts along an axis, with NaN last. */
  default Tensor sort(int axis) {
    return sort(axis, Order.ASCENDING);
  }

  /** Sorts along an axis, in either direction. */
  default Tensor sort(int axis, Order order) {
    return Sorting.sort(this, axis, order);
  }

  /** Returns the positions that sort along the last axis, with NaN last. */
  default Tensor argsort() {
    return argsort(-1);
  }

  /** Returns the positions that sort along an axis, with NaN last. */
  default Tensor argsort(int axis) {
    return argsort(axis, Order.ASCENDING);
  }

  /**
   * Returns the positions that sort along an axis, in either direction. Equal elements keep their
   * order.
   */
  default Tensor argsort(int axis, Order order) {
    return Sorting.argsort("argsort", this, axis, order);
  }

  /** Returns {@link #argpartition(long, int)} along the last axis. */
  default Tensor argpartition(long k) {
    return argpartition(k, -1);
  }

  /**
   * Returns positions along an axis that put at place k the element which sorting would, with no
   * larger one before it and no smaller one after. The order within each side is not defined.
   */
  default Tensor argpartition(long k, int axis) {
    return Sorting.argpartition(this, k, axis);
  }

  /** Returns the k largest elements along the last axis, and their positions. */
  default TopK topK(long k) {
    return topK(k, -1);
  }

  /** Returns the k largest elements along an axis, and their positions. NaN is the largest. */
  default TopK topK(long k, int axis) {
    return Sorting.topK(this, k, axis);
  }

  /** Returns where values would go in this sorted vector, before any equal elements. */
  default Tensor searchSorted(Tensor values) {
    return searchSorted(values, Side.LEFT);
  }

  /** Returns where values would go in this sorted vector. */
  default Tensor searchSorted(Tensor values, Side side) {
    return Sorting.searchSorted(this, values, side);
  }

  /** Returns, for each axis, the indices of the elements that are not zero. */
  default List<Tensor> nonzero() {
    return Sorting.nonzero(this);
  }

  /** Returns the distinct elements in ascending order. Each NaN is distinct. */
  default Tensor uniqueValues() {
    return Sorting.uniqueValues(this);
  }

  /** Returns the distinct elements, and where and how often they occur. */
  default Unique uniqueAll() {
    return Sorting.uniqueAll(this);
  }

  /** Counts the elements in equal bins from the smallest to the largest, which must be finite. */
  default Histogram histogram(long bins) {
    return Counting.histogram(this, bins);
  }

  /** Counts the elements in equal bins over a range, and leaves out the rest. */
  default Histogram histogram(long bins, double low, double high) {
    return Counting.histogram(this, bins, low, high);
  }

  /** Counts the elements between edges that ascend, and leaves out the rest. */
  default Histogram histogram(Tensor edges) {
    return Counting.histogram(this, edges);
  }

  /** Counts how often each of 0, 1, ... occurs in this vector of integers. */
  default Tensor bincount() {
    return bincount(0);
  }

  /** Counts each of 0, 1, ..., in at least so many bins. */
  default Tensor bincount(long leastLength) {
    return Counting.bincount(this, null, leastLength);
  }

  /** Sums the weights of each of 0, 1, ..., in at least so many bins. */
  default Tensor bincount(Tensor weights, long leastLength) {
    return Counting.bincount(this, weights, leastLength);
  }

  /** Sums the rows that have the same id. The ids, in any order, must lie below the count. */
  default Tensor segmentSum(Tensor ids, long segments) {
    return Counting.segmentSum(this, ids, segments);
  }

  /** As {@link #segmentSum}, but gives each segment's mean, which for an empty one is NaN. */
  default Tensor segmentMean(Tensor ids, long segments) {
    return Counting.segmentMean(this, ids, segments);
  }

  /**
   * As {@link #segmentSum}, but gives the largest elements. An empty segment gets -inf, or an
   * integer type's least value.
   */
  default Tensor segmentMax(Tensor ids, long segments) {
    return Counting.segmentExtreme("segmentMax", Reducer.MAX_OR_LOWEST, this, ids, segments);
  }

  /**
   * As {@link #segmentSum}, but gives the smallest elements. An empty segment gets inf, or an
   * integer type's largest value.
   */
  default Tensor segmentMin(Tensor ids, long segments) {
    return Counting.segmentExtreme("segmentMin", Reducer.MIN_OR_HIGHEST, this, ids, segments);
  }

  /**
   * Adds a default float axis that is 1 at each of these labels, which must lie below the depth.
   */
  default Tensor oneHot(long depth) {
    return Grids.oneHot(this, depth).cast(Balboa.defaultFloat());
  }

  // Shapes and views.

  /** Returns the same elements under other sizes. One may be -1, and follows from the others. */
  default Tensor reshape(long... sizes) {
    return Reshape.to(this, Sizes.vector(sizes));
  }

  /** Returns the same elements under another shape. */
  default Tensor reshape(Shape shape) {
    return reshape(shape.toArray());
  }

  /** Returns the same elements under the sizes that an integer vector holds. */
  default Tensor reshape(Tensor sizes) {
    return Reshape.to(this, Sizes.checked("reshape", sizes));
  }

  /** Returns the elements as a vector, in row-major order. */
  default Tensor flatten() {
    return reshape(-1);
  }

  /**
   * Joins the axes from {@code first} to {@code last}, both included, into one. The other sizes may
   * be unknown in a trace.
   *
   * {@snippet :
   * zeros(2, 6, 4, 8).flatten(-2, -1).shape()   // [2, 6, 32]
   * }
   */
  default Tensor flatten(int first, int last) {
    return Reshape.flatten(this, first, last);
  }

  /**
   * Splits an axis into several, and so undoes {@link #flatten(int, int)}. One of the new sizes may
   * be -1, for what the others leave. The sizes of the other axes may be unknown in a trace.
   *
   * {@snippet :
   * zeros(2, 6, 32).unflatten(-1, 4, 8).shape()   // [2, 6, 4, 8]
   * }
   */
  default Tensor unflatten(int axis, long... sizes) {
    return Reshape.unflatten(this, axis, sizes);
  }

  /** Drops the given axes, which must have size 1. With none given, drops all such axes. */
  default Tensor squeeze(int... axes) {
    return Reshape.squeeze(this, axes);
  }

  /** Inserts an axis of size 1, at that position in the result. */
  default Tensor expandDims(int axis) {
    return Reshape.expandDims("expandDims", this, axis);
  }

  /** Returns a view with the axes in reverse order. */
  default Tensor transpose() {
    return Permute.reverse(this);
  }

  /** Returns a view with two axes exchanged. */
  default Tensor swapAxes(int first, int second) {
    return Permute.swap("swapAxes", this, first, second);
  }

  /** Returns a view whose axis {@code i} is this tensor's axis {@code axes[i]}. */
  default Tensor permuteDims(int... axes) {
    return Permute.apply(this, axes);
  }

  /** Returns a view with one axis moved, and the others in their order. */
  default Tensor moveAxis(int from, int to) {
    return Permute.move("moveAxis", this, from, to);
  }

  /** Returns a view with the last two axes exchanged. */
  default Tensor matrixTranspose() {
    return Einsum.matrixTranspose(this);
  }

  /** Returns a view with the given axes reversed, or all of them. */
  default Tensor flip(int... axes) {
    return Arrangements.flip(this, axes);
  }

  /** Returns a view that repeats the elements to fill larger sizes. */
  default Tensor broadcastTo(long... sizes) {
    return Broadcast.to(this, Sizes.vector(sizes));
  }

  /** Returns a view that repeats the elements to fill a larger shape. */
  default Tensor broadcastTo(Shape shape) {
    return broadcastTo(shape.toArray());
  }

  /** Returns a view that repeats the elements to fill the sizes that an integer vector holds. */
  default Tensor broadcastTo(Tensor sizes) {
    return Broadcast.to(this, Sizes.checked("broadcastTo", sizes));
  }

  /**
   * Surrounds the elements with zeros.
   *
   * {@snippet :
   * a.pad(new long[][] {{1, 1}, {0, 2}})   // a row above and below, two columns on the right
   * }
   *
   * @param widths how many to add before and after, for each axis
   */
  default Tensor pad(long[][] widths) {
    return pad(widths, 0);
  }

  /** Surrounds the elements with a number, which this tensor's type must hold. */
  default Tensor pad(long[][] widths, long value) {
    return Pad.apply(this, widths, Scalars.of("pad", dtype(), value));
  }

  /** Surrounds the elements with a number, which an integer type must hold exactly. */
  default Tensor pad(long[][] widths, double value) {
    return Pad.apply(this, widths, Scalars.of("pad", dtype(), value));
  }

  /** Surrounds the elements with others of their own. */
  default Tensor pad(long[][] widths, PadMode mode) {
    return Arrangements.pad(this, widths, mode);
  }

  /** Moves the flattened elements some places on, round the end, and keeps the shape. */
  default Tensor roll(long shift) {
    return flatten().roll(shift, 0).reshape(shapeTensor());
  }

  /** Moves the elements some places along an axis, round its end. */
  default Tensor roll(long shift, int axis) {
    return Arrangements.roll(this, shift, axis);
  }

  /** Repeats each element some number of times, as a vector. */
  default Tensor repeat(long times) {
    return flatten().repeat(times, 0);
  }

  /** Repeats each slice along an axis some number of times. */
  default Tensor repeat(long times, int axis) {
    return Arrangements.repeat(this, times, axis);
  }

  /** Repeats each slice along an axis as often as its entry in a vector says. */
  default Tensor repeat(Tensor times, int axis) {
    return Arrangements.repeat(this, times, axis);
  }

  /** Repeats the whole tensor along each of the last few axes. */
  default Tensor tile(long... times) {
    return Arrangements.tile(this, times);
  }

  /**
   * Returns a view of all the runs of some length along an axis. That axis counts the runs, and a
   * new last one goes along each.
   *
   * {@snippet :
   * arange(5).slidingWindowView(3, 0).mean(-1)   // [1, 2, 3]
   * }
   */
  default Tensor slidingWindowView(long length, int axis) {
    return Arrangements.slidingWindows(this, length, axis);
  }

  /** Returns views of the slices along an axis, whose size must be known. */
  default List<Tensor> unstack(int axis) {
    return Arrangements.unstack(this, axis);
  }

  /** Returns views of equal parts along an axis. */
  default List<Tensor> split(int parts, int axis) {
    return Arrangements.split(this, parts, axis);
  }

  /** Zeroes the elements above the diagonal of the last two axes. */
  default Tensor tril() {
    return tril(0);
  }

  /** Zeroes the elements above a diagonal; a positive one lies to the right of the main one. */
  default Tensor tril(long diagonal) {
    return Grids.triangle("tril", this, diagonal, true);
  }

  /** Zeroes the elements below the diagonal of the last two axes. */
  default Tensor triu() {
    return triu(0);
  }

  /** Zeroes the elements below a diagonal; a positive one lies to the right of the main one. */
  default Tensor triu(long diagonal) {
    return Grids.triangle("triu", this, diagonal, false);
  }

  /** Returns the diagonal of the last two axes. */
  default Tensor diagonal() {
    return diagonal(0);
  }

  /** Returns a diagonal of the last two axes; a positive one lies to the right of the main one. */
  default Tensor diagonal(long offset) {
    return Grids.diagonal(this, offset);
  }

  // Indexing.

  /**
   * Returns what a NumPy subscript selects. Without lists it is a view.
   *
   * {@snippet :
   * a.get("1:, ::-1");
   * a.get("..., 0, None");
   * a.get("[2, 0], 1:");
   * }
   */
  default Tensor get(String indices) {
    return get(indices, new Tensor[0]);
  }

  /**
   * Returns what a subscript selects in which each {@code ?} is a tensor: {@code a.get(":, ?", i)}.
   */
  default Tensor get(String indices, Tensor... tensors) {
    return new AdvancedIndexing("get", this, IndexParser.parse(indices, tensors)).get();
  }

  /** Returns what some {@linkplain Index indices} select. Without index tensors it is a view. */
  default Tensor get(Index... indices) {
    return new AdvancedIndexing("get", this, List.of(indices)).get();
  }

  /**
   * Returns the view at some positions along the first axes, which may count from the end: {@code
   * a.get(-1)}.
   */
  default Tensor get(long position, long... more) {
    return get(positions(position, more));
  }

  /** Returns what a mask or a tensor of row numbers selects: {@code a.get(a.gt(0))}. */
  default Tensor get(Tensor index) {
    return get(Index.at(index));
  }

  /** Selects elements to change in a copy: {@code a.at("1:, 0").set(0)}. */
  default Update at(String indices) {
    return at(indices, new Tensor[0]);
  }

  /** Selects elements to change, by a subscript in which each {@code ?} is a tensor. */
  default Update at(String indices, Tensor... tensors) {
    return new Update(this, IndexParser.parse(indices, tensors));
  }

  /** Selects elements to change, by some {@linkplain Index indices}. */
  default Update at(Index... indices) {
    return new Update(this, List.of(indices));
  }

  /** Selects elements to change, by positions along the first axes: {@code a.at(0, -1).set(1)}. */
  default Update at(long position, long... more) {
    return at(positions(position, more));
  }

  private static Index[] positions(long first, long... more) {
    Index[] indices = new Index[1 + more.length];
    for (int i = 0; i < indices.length; i++) {
      indices[i] = Index.at(i == 0 ? first : more[i - 1]);
    }
    return indices;
  }

  /** Selects elements to change, by a mask or a tensor of row numbers. */
  default Update at(Tensor index) {
    return at(Index.at(index));
  }

  /**
   * Picks from each line along an axis at that line's own indices, such as those of {@code
   * argsort}.
   */
  default Tensor takeAlongAxis(Tensor indices, int axis) {
    return Arrangements.takeAlongAxis(this, indices, axis);
  }

  /** Gathers the elements at some row-major positions. */
  default Tensor take(Tensor indices) {
    return flatten().take(indices, 0);
  }

  /**
   * Gathers the slices at some indices along an axis, whose place the indices' axes take. Negative
   * indices count from the end.
   *
   * {@snippet :
   * a.take(tensor(2, 0, 2), 0)   // rows 2, 0 and 2
   * }
   */
  default Tensor take(Tensor indices, int axis) {
    return Take.apply("take", this, indices, axis);
  }
}
