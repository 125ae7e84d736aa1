package dev.balboa;

import dev.balboa.internal.index.IndexParser;
import dev.balboa.internal.ops.ArgExtreme;
import dev.balboa.internal.ops.BinaryOps;
import dev.balboa.internal.ops.Broadcast;
import dev.balboa.internal.ops.Cast;
import dev.balboa.internal.ops.Comparisons;
import dev.balboa.internal.ops.Matmul;
import dev.balboa.internal.ops.Normalise;
import dev.balboa.internal.ops.Pad;
import dev.balboa.internal.ops.Permute;
import dev.balboa.internal.ops.Reduce;
import dev.balboa.internal.ops.Reducer;
import dev.balboa.internal.ops.Reshape;
import dev.balboa.internal.ops.ShapeOf;
import dev.balboa.internal.ops.Subscript;
import dev.balboa.internal.ops.Take;
import dev.balboa.internal.ops.UnaryOps;
import dev.balboa.internal.tensor.Dense;
import dev.balboa.internal.tensor.JavaArrays;
import dev.balboa.internal.tensor.Scalars;
import dev.balboa.internal.tensor.Scopes;
import dev.balboa.internal.tensor.Sizes;
import dev.balboa.internal.tensor.Tracer;
import java.util.List;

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
 * integers must become floats by themselves, 64-bit ones give float64 and the others float32.
 *
 * <p>A wrong shape, type, axis or index throws {@link IllegalArgumentException} or {@link
 * IndexOutOfBoundsException}. Using a released tensor, or reading a traced one, throws {@link
 * IllegalStateException}. {@code equals} is identity; {@link #arrayEqual} compares values. {@code
 * toString} gives the type and shape, and then the values as NumPy prints them.
 */
public sealed interface Tensor permits Dense, Tracer {
  // Type and shape.

  /** Returns the type of the elements. */
  DType dtype();

  /**
   * Returns the shape. In a trace it holds -1 for a size that is known only when the graph runs.
   */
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

  // Functions of each element.

  /** Returns the negation. */
  default Tensor neg() {
    return UnaryOps.NEG.apply(this);
  }

  /** Returns the magnitude. */
  default Tensor abs() {
    return UnaryOps.ABS.apply(this);
  }

  /** Returns -1, 0 or 1, or NaN. */
  default Tensor sign() {
    return UnaryOps.SIGN.apply(this);
  }

  /** Returns the square root. */
  default Tensor sqrt() {
    return UnaryOps.SQRT.apply(this);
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
    return ArgExtreme.apply("argmax", Reducer.MAX, this, new int[0], false);
  }

  /** Returns the positions along an axis of the first largest element, or of the first NaN. */
  default Tensor argmax(int axis) {
    return ArgExtreme.apply("argmax", Reducer.MAX, this, new int[] {axis}, false);
  }

  /** Returns the positions of the first largest element along an axis that stays with size 1. */
  default Tensor argmax(KeepDims axis) {
    return ArgExtreme.apply("argmax", Reducer.MAX, this, axis.axes(), true);
  }

  /** Returns the row-major position of the first smallest element, or of the first NaN. */
  default Tensor argmin() {
    return ArgExtreme.apply("argmin", Reducer.MIN, this, new int[0], false);
  }

  /** Returns the positions along an axis of the first smallest element, or of the first NaN. */
  default Tensor argmin(int axis) {
    return ArgExtreme.apply("argmin", Reducer.MIN, this, new int[] {axis}, false);
  }

  /** Returns the positions of the first smallest element along an axis that stays with size 1. */
  default Tensor argmin(KeepDims axis) {
    return ArgExtreme.apply("argmin", Reducer.MIN, this, axis.axes(), true);
  }

  /** Returns {@code exp(x) / sum(exp(x))} along an axis, without overflow. */
  default Tensor softmax(int axis) {
    return Normalise.apply(this, axis, false);
  }

  /** Returns the logarithm of {@link #softmax}, without underflow. */
  default Tensor logSoftmax(int axis) {
    return Normalise.apply(this, axis, true);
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

  // Indexing.

  /**
   * Returns the view that a NumPy subscript selects.
   *
   * {@snippet :
   * a.get("1:, ::-1");
   * a.get("..., 0, None");
   * }
   */
  default Tensor get(String indices) {
    return Subscript.apply(this, IndexParser.parse(indices));
  }

  /** Returns the view that some {@linkplain Index indices} select. */
  default Tensor get(Index... indices) {
    return Subscript.apply(this, List.of(indices));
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
