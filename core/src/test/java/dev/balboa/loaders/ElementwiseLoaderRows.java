package dev.balboa.loaders;

import static dev.balboa.Balboa.tensor;
import static dev.balboa.DType.BFLOAT16;
import static dev.balboa.DType.BOOL;
import static dev.balboa.DType.FLOAT16;
import static dev.balboa.DType.INT32;
import static dev.balboa.DType.INT64;
import static dev.balboa.DType.INT8;
import static dev.balboa.loaders.MathLoaderRows.each;
import static dev.balboa.loaders.OpRow.fixed;
import static dev.balboa.loaders.OpRow.floats;
import static dev.balboa.loaders.OpRow.ints;
import static dev.balboa.loaders.OpRow.op;

import dev.balboa.Shape;
import dev.balboa.Tensor;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The rows of the element-wise ops. */
final class ElementwiseLoaderRows {
  private static final float INF = Float.POSITIVE_INFINITY;
  private static final Tensor EDGES =
      tensor(-INF, -2.5f, -1f, -0f, 0f, 0.5f, 1f, 1.5f, 3f, INF, Float.NaN);
  private static final Tensor SIGNED = ints(-7, -6, -1, 0, 5, 8);
  private static final Tensor DIVISORS = ints(-3, -1, 2).expandDims(1);
  private static final Tensor FLAGS = tensor(true, false, true);

  private ElementwiseLoaderRows() {}

  static List<OpRow> all() {
    return Stream.of(ofOne(), ofTwo(), divisions(), special(), others())
        .flatMap(List::stream)
        .toList();
  }

  private static List<OpRow> ofOne() {
    List<OpRow> rows = new ArrayList<>();
    rows.addAll(
        each(
            "Abs Neg Sign Square Sqrt Rsqrt Inv Reciprocal Exp Expm1 Log Log1p",
            op -> op(op, EDGES)));
    rows.addAll(
        each(
            "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Sigmoid Asinh Acosh Atanh",
            op -> op(op, EDGES)));
    rows.addAll(
        each(
            "Floor Ceil Rint Round IsFinite IsInf IsNan DeepCopy GuaranteeConst StopGradient PreventGradient",
            op -> op(op, EDGES)));
    rows.addAll(each("Erf Erfc Lgamma Digamma", op -> op(op, tensor(-1.5, -1, 0, 0.5, 7))));
    rows.addAll(each("Abs Neg Sign Square Invert PopulationCount", op -> op(op, SIGNED)));
    rows.add(op("Erfinv", tensor(-0.9, 0, 0.3)));
    rows.add(op("LogicalNot", FLAGS));
    rows.add(op("Rsqrt", floats(5).abs().cast(FLOAT16)));
    return rows;
  }

  private static List<OpRow> ofTwo() {
    Tensor column = EDGES.expandDims(1);
    List<OpRow> rows = new ArrayList<>();
    rows.addAll(
        each(
            "Add AddV2 Sub Mul MulNoNan Pow Maximum Minimum SquaredDifference Atan2 NextAfter",
            op -> op(op, EDGES, column)));
    rows.addAll(
        each(
            "Equal NotEqual Less LessEqual Greater GreaterEqual Xlogy Xlog1py",
            op -> op(op, EDGES, column)));
    rows.addAll(
        each(
            "InvGrad ReciprocalGrad SqrtGrad RsqrtGrad SigmoidGrad TanhGrad",
            op -> op(op, floats(6), floats(2, 3).flatten())));
    rows.addAll(each("BitwiseAnd BitwiseOr BitwiseXor", op -> op(op, SIGNED, DIVISORS)));
    rows.addAll(
        each("LeftShift RightShift", op -> op(op, SIGNED, ints(-1, 2, 31, 40).expandDims(1))));
    rows.addAll(each("LogicalAnd LogicalOr", op -> op(op, FLAGS, FLAGS.expandDims(1))));
    rows.addAll(
        each(
            "Equal NotEqual",
            op -> op(op, floats(2), floats(3)).with("incompatible_shape_error", false)));
    rows.addAll(each("InvGrad SqrtGrad RsqrtGrad", op -> op(op, tensor(0f, INF), tensor(0f, 0f))));
    rows.add(op("Pow", EDGES, fixed(tensor(3f))));
    rows.add(op("Pow", SIGNED, tensor(-1)).refused());
    rows.add(
        op("ApproximateEqual", tensor(1f, 2f, 3f), tensor(1.25f, 2.5f, 2f)).with("tolerance", 0.5));
    return rows;
  }

  private static List<OpRow> divisions() {
    String ofIntegers = "Div TruncateDiv FloorDiv Mod TruncateMod FloorMod";
    List<OpRow> rows = new ArrayList<>();
    rows.addAll(each(ofIntegers, op -> op(op, SIGNED, DIVISORS)));
    rows.addAll(each(ofIntegers, op -> op(op, SIGNED, tensor(0)).refused()));
    rows.addAll(
        each(
            "Div RealDiv FloorDiv Mod TruncateMod FloorMod DivNoNan Xdivy",
            op -> op(op, EDGES, EDGES.expandDims(1))));
    rows.add(op("FloorDiv", tensor(1f), tensor(0.1f)));
    return rows;
  }

  private static List<OpRow> special() {
    Tensor parameters = tensor(-1, 0.01, 1, 2.5, 30, 400).expandDims(1);
    Tensor shares = tensor(-0.5, 0, 0.001, 0.3, 0.52, 1);
    List<OpRow> rows =
        new ArrayList<>(
            each(
                "Igamma Igammac",
                op -> op(op, parameters, tensor(-1, 0, 0.2, 3, 33, 390)).within(1e-12)));
    rows.add(op("IgammaGradA", tensor(0.5, 2, 30), tensor(0.2, 3, 33)).within(1e-10));
    rows.add(op("Betainc", tensor(2.5), tensor(0.4), shares).within(1e-12));
    rows.add(op("Betainc", tensor(300.0), tensor(280.0), shares).within(1e-11));
    rows.add(
        op("Zeta", tensor(0.5, 1, 1.5, 2, 3, 60).expandDims(1), tensor(-2, -1.25, 0.5, 1, 20))
            .within(1e-12));
    rows.add(
        op("Polygamma", tensor(-1, 0, 1, 1.5, 2, 5).expandDims(1), tensor(-1.25, 0, 0.5, 20))
            .within(1e-12));
    return rows;
  }

  private static List<OpRow> others() {
    return List.of(
        op("AddN", List.of(floats(3), floats(1, 3).flatten(), floats(3, 1).flatten())),
        op("AddN", List.of(floats(3), floats(1))).refused(),
        op("AccumulateNV2", List.of(floats(3), floats(3).exp())).with("shape", Shape.of(3)),
        op("ClipByValue", EDGES, tensor(-1f), tensor(1f)),
        op("Select", FLAGS, floats(3, 3), floats(9).reshape(3, 3)),
        op("Select", tensor(false), floats(3), floats(3).neg()),
        op("SelectV2", FLAGS, floats(3, 3), floats(3, 1)),
        op("Cast", tensor(-1.9f, 0.9f, 300.5f)).with("DstT", INT32),
        op("Cast", EDGES).with("DstT", BOOL),
        op("Cast", floats(20)).with("DstT", BFLOAT16).with("Truncate", true).within(1e-9),
        op("Bitcast", floats(3)).with("type", INT8),
        op("Bitcast", floats(3, 2)).with("type", INT64),
        op("CheckNumerics", floats(3)).with("message", "fine"),
        op("CheckNumericsV2", EDGES).with("message", "bad").refused());
  }
}
