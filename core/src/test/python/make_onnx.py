"""Writes the models of OnnxCasesTest, with what ONNX Runtime gives for them, or ONNX's reference where it lacks an op.

usage: python make_onnx.py ../resources/dev/balboa/onnx/cases.zip    (a Python with onnx and onnxruntime)

A case is a few nodes in ONNX's text syntax. A lower-case keyword is an input, a tuple the shape of random floats, and an
upper-case keyword an initialiser. Every value whose name starts with y is an output.
"""
import io
import re
import sys
import zipfile

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper, parser
from onnx.reference import ReferenceEvaluator

RANDOM = np.random.default_rng(0)
IMAGE = (2, 4, 7, 6)
CASES = {}


def ints(*values):
    return np.array(values, np.int64)


def floats(*values):
    return np.array(values, np.float32)


def integers(kind, *shape):
    return RANDOM.integers(np.iinfo(kind).min, np.iinfo(kind).max, shape, kind, endpoint=True)


def case(name, opset, nodes, functions="", runtime=onnxruntime.InferenceSession, **values):
    values = {key: RANDOM.standard_normal(value, np.float32) if isinstance(value, tuple) else np.asarray(value)
              for key, value in values.items()}
    model = parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}, "local": 1]> g () => () {{ {nodes} }} {functions}')
    feeds = {key: value for key, value in values.items() if key.islower()}
    for key, value in values.items():
        if key in feeds:
            model.graph.input.append(helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(value.dtype), [None] * value.ndim))
        else:
            model.graph.initializer.append(numpy_helper.from_array(value, key))
    outputs = [output for node in model.graph.node for output in node.output if re.match("y", output)]
    model.graph.output.extend(onnx.ValueInfoProto(name=output) for output in outputs)
    results = runtime(model.SerializeToString()).run(outputs, feeds)
    CASES[name] = model, feeds, dict(zip(outputs, results))


def each(template, *settings):
    """The same node with each of some settings."""
    return "\n".join(f"y{i} = " + template.replace("@", setting) for i, setting in enumerate(settings))


ONE, HALF, TWO = np.float32(1), np.float32(0.5), np.float32(2)

case("unary", 22, each("@(x)", *"""Abs Acos Asin Asinh Atan Atanh Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish
    Hardmax IsInf IsNaN LeakyRelu LogSoftmax Mish Neg Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softmax Softplus Softsign
    Tan Tanh ThresholdedRelu""".split()), x=floats([-0.9, -0.5, 0.1], [0.5, 0.7, 0.95]))
case("binary", 18, each("@(a, b)", *"Add Sub Mul Div Max Min Mod Equal Less GreaterOrEqual BitwiseAnd BitwiseXor".split()),
     a=ints([-7, 7, 0], [-8, 9, 3]), b=ints(2, -2, 3))
case("reductions", 18, each("Reduce@<keepdims=0>(x, A)", *"Sum Prod Mean Max Min L1 L2 SumSquare LogSumExp".split()), x=IMAGE, A=ints(-1, 1))
case("opset_9", 9, """y0 = Softmax(x) y1 = Clip<min=-0.5>(x) y2 = Pad<pads=[0,0,1,-1,0,0,2,1], value=3.0>(x)
    y3 = Slice<starts=[1], ends=[-1], axes=[2]>(x) y4, y5 = TopK<k=2>(x) y6, y7 = Split<axis=1, split=[1,3]>(x)
    y8 = Upsample<mode="linear">(x, S) y9 = Unsqueeze<axes=[0,5]>(x) y10 = ReduceSum<axes=[1]>(x)""", x=IMAGE, S=floats(1, 1, 2, 1.5))
case("opset_10_resize", 10, "y = Resize(x, S)", x=IMAGE, S=floats(1, 1, 0.6, 1.7))
case("shapes", 21, """s = Shape(x) n = Gather(s, Z) m = Unsqueeze(n, A) t = Concat<axis=0>(m, M) y0 = Reshape(x, t) y1 = Flatten<axis=2>(x)
    y2 = Tile(x, T) y3 = Expand(m, T) y4 = DepthToSpace<blocksize=2, mode="CRD">(x) y5 = Trilu<upper=0>(x) y6 = Range(Z, n, O)
    y7 = Slice(x, M, F, L, M) y8 = Slice(x, M, m, L, M) y9 = ConstantOfShape(s) y10 = Pad<mode="wrap">(x, P) y11 = CumSum<reverse=1, exclusive=1>(x, O)""",
     x=IMAGE, Z=np.int64(0), O=np.int64(1), A=ints(0), M=ints(-1), F=ints(-99), L=ints(3), T=ints(1, 2, 1, 2), P=ints(0, 0, 1, 2, 0, 0, 2, 0))
case("indices", 18, """y0 = GatherElements<axis=1>(x, i) y1 = GatherND(x, i) y2 = ScatterElements<axis=1, reduction="add">(x, i, u)
    y3 = ScatterND<reduction="max">(x, i, V) y4 = OneHot<axis=1>(i, D, V) y5, y6, y7, y8 = Unique<sorted=0>(i) y9 = NonZero(i)
    y10 = ArgMax<select_last_index=1>(i)""", x=(3, 4), i=ints([0, -1], [2, 2]), u=(2, 2), V=floats(0.5, 2), D=np.int64(3))
case("convolutions", 19, """y0 = Conv<pads=[1,0,2,1], strides=[2,1], group=2>(x, W, B) y1 = Conv<auto_pad="SAME_UPPER", strides=[2,2], group=2>(x, W)
    y2 = ConvTranspose<strides=[2,3], pads=[1,0,0,1], output_padding=[1,2], group=2>(x, W, B) y3 = ConvTranspose<auto_pad="SAME_LOWER", strides=[2,2]>(x, W)
    b = BatchNormalization(y0, B, B, B, V) r = Relu(b) a = Add(r, y0) c = Concat<axis=1>(a, r) y4 = GlobalAveragePool(c) y5 = Mul(r, C)
    y6 = InstanceNormalization(x, B, V) y7 = LRN<size=3>(x)""", x=IMAGE, W=(4, 2, 3, 2), B=(4,), V=floats(1, 2, 3, 4), C=(6,))
case("pools", 19, """y0, y1 = MaxPool<kernel_shape=[3,2], strides=[2,2], pads=[1,1,1,0], ceil_mode=1>(x) y2 = MaxPool<kernel_shape=[2,2], dilations=[2,1]>(x)
    y3 = AveragePool<kernel_shape=[3,3], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x) y4 = LpPool<kernel_shape=[2,2], p=3>(x)
    y5 = AveragePool<kernel_shape=[3,2], auto_pad="SAME_LOWER", count_include_pad=1>(x) y6 = GlobalLpPool(x) y7 = LpNormalization<axis=1>(x)""", x=IMAGE)
case("resizes", 19, each("Resize<@>(x, , S)", 'mode="nearest"', 'mode="linear"', 'mode="cubic", exclude_outside=1', 'mode="linear", antialias=1',
     'mode="linear", coordinate_transformation_mode="align_corners"', 'mode="cubic", coordinate_transformation_mode="asymmetric"'), x=IMAGE, S=floats(1, 1, 0.6, 1.7))
case("grids", 20, each("GridSample<@>(x, g)", 'mode="nearest"', 'padding_mode="border"', 'padding_mode="reflection", align_corners=1', 'mode="cubic"')
     + " y4 = AffineGrid(t, S)", x=IMAGE, g=(2, 3, 3, 2), t=(2, 2, 3), S=ints(2, 1, 3, 4))
case("regions", 16, each("RoiAlign<output_height=2, output_width=3, @>(x, R, B)", "sampling_ratio=2", 'coordinate_transformation_mode="output_half_pixel", spatial_scale=0.5'),
     x=IMAGE, R=floats([0.5, 1, 5, 6], [-2, 2, 9, 3.5]), B=ints(1, 0))
case("recurrent", 14, """y0, y1, y2 = LSTM<hidden_size=2, direction="bidirectional">(x, W, R, B, n, , , P)
    y3, y4 = GRU<hidden_size=2, direction="reverse", linear_before_reset=1>(x, U, V, C, n) y5 = GRU<hidden_size=2, clip=0.5, activations=["HardSigmoid", "Softsign"], activation_alpha=[0.3], activation_beta=[0.4]>(x, U, V, C)""",
     x=(4, 3, 5), n=np.array([4, 2, 1], np.int32), W=(2, 8, 5), R=(2, 8, 2), B=(2, 16), P=(2, 6), U=(1, 6, 5), V=(1, 6, 2), C=(1, 12))
case("signals", 17, "y0 = DFT<onesided=1>(x) y1 = DFT<inverse=1>(z, N) w = HannWindow(N) y2 = STFT(x, H, w)", x=(2, 16, 1), z=(2, 5, 2), N=np.int64(8), H=np.int64(3))
case("quantised", 21, """y0 = MatMulInteger(a, B, Z, P) y1 = MatMulInteger(a, U) y2, y3, y4 = DynamicQuantizeLinear(x)
    y5 = QuantizeLinear<axis=1>(x, S) y6 = DequantizeLinear<axis=1>(B, S, P) y7 = ConvInteger<pads=[1,1,1,1]>(c, W, Z)""",
     a=integers(np.uint8, 2, 3, 600), B=integers(np.int8, 600, 4) // 2, U=integers(np.uint8, 600, 4), Z=np.uint8(9), P=np.array([0, 1, -2, 3], np.int8),
     x=IMAGE, S=floats(0.01, 0.1, 0.02, 1), c=integers(np.uint8, 1, 2, 4, 4), W=integers(np.uint8, 3, 2, 3, 3))
case("attention", 23, "y0, y1, y2 = Attention<is_causal=1>(q, k, k, , p, p) y3 = Attention<softcap=2.0>(q, k, k) y4 = RMSNormalization(q, S) y5 = RotaryEmbedding(q, C, C)",
     q=(2, 4, 3, 4), k=(2, 2, 3, 4), p=(2, 2, 2, 4), S=(4,), C=(2, 3, 2))
case("losses", 13, 'y0 = SoftmaxCrossEntropyLoss<ignore_index=1>(x, t, W) y1 = NegativeLogLikelihoodLoss<reduction="none">(x, t)', x=(3, 4), t=ints(3, 1, 0), W=floats(1, 2, 3, 4))
case("spelt_layers", 13, """m = ReduceMean<axes=[-1]>(x) d = Sub(x, m) p = Pow(d, TWO) v = ReduceMean<axes=[-1]>(p) e = Add(v, E) r = Sqrt(e) n = Div(d, r)
    w = Mul(n, S) y0 = Add(w, S) h = Div(y0, ROOT) f = Erf(h) g = Add(f, ONE) i = Mul(y0, g) y1 = Mul(i, HALF)
    k = Transpose<perm=[0,1,3,2]>(x) s = MatMul(y1, k) t = Div(s, TWO) u = Add(t, mask) o = Softmax(u) y2 = MatMul(o, x)
    c = Softmax<axis=2>(u) y3 = MatMul(c, x)""",
     x=(2, 2, 9, 4), mask=(2, 1, 1, 9), S=(4,), E=np.float32(1e-3), ONE=ONE, TWO=TWO, HALF=HALF, ROOT=np.float32(2 ** 0.5))
case("control", 16, """s = ReduceSum<keepdims=0>(x) c = Greater(s, ONE)
    y0 = If(c) <then_branch = t () => (float[?] a) { a = Neg(x) }, else_branch = e () => (float[?] b) { b = Exp(x) }>
    y1, y2 = Loop(n, , x) <body = l (int64 i, bool k, float[?] v) => (bool j, float[?] w, float[?] r) { j = Identity(k) w = Mul(v, x) r = Sin(v) }>
    y3, y4 = Loop(n, T, x) <body = m (int64 i, bool k, float[?] v) => (bool j, float[?] w, float r) { w = Concat<axis=0>(v, x) r = ReduceSum<keepdims=0>(w) j = Less(r, MOST) }>
    y5, y6 = Scan(ONE, x) <num_scan_inputs=1, scan_input_directions=[1], body = b (float p, float q) => (float u, float z) { u = Add(p, q) z = Mul(u, s) }>""",
     x=floats(0.5, 1, 1.5), n=np.int64(5), ONE=ONE, MOST=np.float32(10), T=True)
case("functions", 18, "y0 = local.Twice<slope=0.5>(x) y1 = local.Twice(x, ONE)", """
    <domain: "local", opset_import: ["": 18, "local": 1]> Twice <slope: float = 0.25> (a, top) => (d) { b = local.Once<alpha: float = @slope>(a) c = local.Once<alpha: float = @slope>(b) d = Clip(c, , top) }
    <domain: "local", opset_import: ["": 18]> Once <alpha> (a) => (b) { b = LeakyRelu<alpha: float = @alpha>(a) }""", x=(5, 3), ONE=ONE)
case("pytorch_attention", 17, """a = Mul(q, HALF) t = Transpose<perm=[0,1,3,2]>(k) b = Mul(t, TWO) s = MatMul(a, b) m = Add(s, mask) p = Softmax(m)
    n = IsNaN(p) g = Where(n, ZERO, p) y0 = MatMul(g, k)""",
     q=(1, 2, 9, 4), k=(1, 2, 9, 4), mask=np.where(np.tri(9, k=-1), 0, -np.inf).astype(np.float32), HALF=np.float32(0.3), TWO=TWO, ZERO=floats(0))
case("odd_regions", 16, """y0 = RoiAlign<output_height=2, output_width=3>(x, R, B) y1 = RoiAlign<output_height=2, output_width=2, sampling_ratio=2>(x, R, B)
    y2 = MaxRoiPool<pooled_shape=[2, 3], spatial_scale=0.5>(x, P) y3 = RoiAlign<output_height=2, output_width=3, mode="max">(x, R, B)""",
     x=(2, 2, 7, 8), R=floats([2, 2, 2, 5], [-3, -2, 3, 2], [5, 4, 12, 9], [2.5, 1.5, 4.5, 3.5]), B=ints(0, 1, 1, 0),
     P=floats([0, 1, 3, 9, 11], [1, -7, -5, 4, 4], [1, 10, 9, 30, 30], [0, 6, 6, 5, 5]))
case("deformed", 22, """y0 = DeformConv<strides=[2,1], pads=[1,0,0,1], dilations=[1,2], group=2, offset_group=2>(x, W, o, B, m)""",
     runtime=ReferenceEvaluator, x=(2, 4, 6, 5), W=(6, 2, 3, 2), o=(2, 24, 3, 4), B=(6,), m=(2, 12, 3, 4))
case("image_layouts", 18, """c = Conv(x, W) p = Pad(c, P) y0 = Conv<pads=[0,1,0,0]>(p, V) y1 = Pad<mode="reflect">(c, P) y2, y3 = Split<axis=1, num_outputs=2>(c)
    y4, y5 = Split<axis=-1, num_outputs=2>(c) y6 = Slice(c, FROM, TO, AXES) y7 = Concat<axis=1>(x, c) y8 = Pad(c, Q)""",
     x=(2, 3, 5, 6), W=(4, 3, 1, 1), V=(2, 4, 3, 3), P=ints(0, 0, 1, 0, 0, 0, 2, 1), Q=ints(0, 1, 0, -1, 0, 2, 0, 0), FROM=ints(1, 2), TO=ints(3, 5), AXES=ints(1, 3))

with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED) as archive:
    for name, (model, feeds, results) in CASES.items():
        archive.writestr(zipfile.ZipInfo(f"{name}/model.onnx"), model.SerializeToString(), zipfile.ZIP_DEFLATED)
        for kind, arrays in (("in", feeds), ("out", results)):
            npz = io.BytesIO()
            np.savez(npz, **arrays)
            archive.writestr(zipfile.ZipInfo(f"{name}/{kind}.npz"), npz.getvalue(), zipfile.ZIP_DEFLATED)
