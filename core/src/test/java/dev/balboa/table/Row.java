package dev.balboa.table;

import dev.balboa.DType;
import dev.balboa.Shape;
import dev.balboa.Tensor;
import dev.balboa.testing.Tf;
import dev.balboa.testing.Values;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tensorflow.Operand;

/**
 * One row of the op table: a call, its oracle, and what to try it on. {@link OpTableTest} gives
 * every row every check.
 *
 * <p>By default a row takes all 13 real types, keeps its input's type, and is tried on empty,
 * rank-0 and odd-sized inputs between -3 and 3, with NaN and infinities too.
 */
final class Row {
  /** The usual type rule of ops that need a float. */
  static final UnaryOperator<DType> FLOAT =
      type -> type.isFloating() ? type : type.byteSize() >= 4 ? DType.FLOAT64 : DType.FLOAT32;

  /** The type rule of sums and products. */
  static final UnaryOperator<DType> TOTAL =
      type -> type.isFloating() ? type : type.isUnsigned() ? DType.UINT64 : DType.INT64;

  /** Says what TensorFlow's own ops give. It computes in float64 or int64. */
  @FunctionalInterface
  interface TensorFlowOracle {
    Operand<?> apply(Tf tf, List<Operand<?>> inputs);
  }

  /**
   * An input whose type does not follow the sample's: whole numbers from low to high, inclusive.
   */
  record Fixed(DType type, int low, int high) {}

  final String name;
  final Function<List<Tensor>, Tensor> call;
  final Set<DType> types = EnumSet.copyOf(Values.REAL_TYPES);
  final Map<Integer, Fixed> fixed = new HashMap<>();
  List<List<Shape>> shapes;
  UnaryOperator<DType> resultType = type -> type;
  TensorFlowOracle tensorFlow;
  String numpy;
  double low = -3;
  double high = 3;
  boolean edges = true;
  boolean oracleTakesEdges = true;
  boolean exportsEdges;
  boolean hasPoles;
  boolean differentiable = true;
  boolean unknownSizes = true;
  String exportRefusal;
  String raggedOp;
  int raggedInput = -1;

  private Row(String name, Function<List<Tensor>, Tensor> call) {
    this.name = name;
    this.call = call;
  }

  static Row unary(String name, UnaryOperator<Tensor> call) {
    return of(name, x -> call.apply(x.get(0))).shapes("[]", "[0]", "[3]", "[7]", "[17]", "[3,11]");
  }

  static Row binary(String name, BinaryOperator<Tensor> call) {
    return of(name, x -> call.apply(x.get(0), x.get(1)))
        .shapes(
            "[] []",
            "[0] [0]",
            "[0,3] [3]",
            "[7] []",
            "[17] [17]",
            "[3,1] [2,1,9]",
            "[1,33] [2,33]");
  }

  static Row of(String name, Function<List<Tensor>, Tensor> call) {
    return new Row(name, call);
  }

  /** Sets the inputs' shapes: one string for each sample, such as {@code "[2,3] [3,5]"}. */
  Row shapes(String... samples) {
    shapes =
        Arrays.stream(samples)
            .map(sample -> Arrays.stream(sample.split(" ")).map(Row::shape).toList())
            .toList();
    return this;
  }

  /** Takes expected values from one TensorFlow op on the inputs, followed by further arguments. */
  Row tensorFlow(String op, Object... further) {
    return tensorFlow(
        (tf, x) -> tf.op(op, Stream.concat(x.stream(), Arrays.stream(further)).toArray()));
  }

  Row tensorFlow(TensorFlowOracle oracle) {
    tensorFlow = oracle;
    return this;
  }

  /** Takes expected values from a recorded Python expression of a, b, c, ...; see {@link NumPy}. */
  Row numpy(String expression) {
    numpy = expression;
    return this;
  }

  Row types(Predicate<DType> taken) {
    types.removeIf(taken.negate());
    return this;
  }

  Row floats() {
    return types(DType::isFloating);
  }

  Row numbers() {
    return types(type -> type != DType.BOOL);
  }

  Row gives(UnaryOperator<DType> rule) {
    resultType = rule;
    return this;
  }

  Row gives(DType type) {
    return gives(_ -> type);
  }

  /** Sets the range of the ordinary values. */
  Row between(double lowest, double highest) {
    low = lowest;
    high = highest;
    return this;
  }

  /** Makes one input indices, a mask or the like, whatever the sample's type. */
  Row input(int position, DType type, int lowest, int highest) {
    fixed.put(position, new Fixed(type, lowest, highest));
    return this;
  }

  /** For an op that refuses NaN and infinities, or whose result for them is unspecified. */
  Row finiteOnly() {
    edges = false;
    return this;
  }

  /** For an oracle that departs from NumPy at NaN. The other checks still get those values. */
  Row oracleIsFiniteOnly() {
    oracleTakesEdges = false;
    return this;
  }

  /** For an op that is meant for NaN and infinities, so that its export must take them too. */
  Row exportsEdges() {
    exportsEdges = true;
    return this;
  }

  /** For a function whose samples may hit a pole, where TensorFlow's value is its own affair. */
  Row hasPoles() {
    hasPoles = true;
    return this;
  }

  /** For a float op that stops gradients or has none. */
  Row noGradient() {
    differentiable = false;
    return this;
  }

  /** For a call whose meaning depends on the first size, which is otherwise traced as unknown. */
  Row knownSizes() {
    unknownSizes = false;
    return this;
  }

  /** For an op that cannot be exported, with a word that the refusal must hold. */
  Row refusesExport(String word) {
    exportRefusal = word;
    return this;
  }

  /** For a result whose shape depends on one input's values, with the op that vmap must name. */
  Row shapeDependsOn(int input, String op) {
    raggedInput = input;
    raggedOp = op;
    return this;
  }

  /** Returns whether the gradient checks apply. */
  boolean hasGradient() {
    return differentiable
        && types.contains(DType.FLOAT64)
        && resultType.apply(DType.FLOAT64).isFloating();
  }

  Values expected(List<Values> inputs) {
    if (numpy != null) {
      return NumPy.evaluate(name, numpy, inputs);
    }
    try (Tf tf = new Tf()) {
      return tf.read(tensorFlow.apply(tf, inputs.stream().<Operand<?>>map(tf::constant).toList()));
    }
  }

  private static Shape shape(String text) {
    String sizes = text.substring(1, text.length() - 1);
    return sizes.isEmpty()
        ? Shape.scalar()
        : Shape.of(Arrays.stream(sizes.split(",")).mapToLong(Long::parseLong).toArray());
  }

  @Override
  public String toString() {
    return name;
  }
}
