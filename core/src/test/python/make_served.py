"""Writes SavedModels, each with its inputs and TensorFlow's outputs, into the archive that ServedModelsTest reads.

Needs TensorFlow 2.19, with Keras 3.
"""

import os
import shutil
import tempfile
from pathlib import Path

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # oneDNN rounds quantised values in another way.

import keras
import numpy as np
import tensorflow as tf
from tensorflow import io, raw_ops as raw, sparse, strings

random = np.random.default_rng(0)
root = Path(tempfile.mkdtemp())
files = Path(tempfile.mkdtemp())


def save(name, function, *inputs, keeps=(), options=None):
    """The inputs are named x0, x1, ..., and the outputs o0, o1, ...."""
    tensors = {f"x{i}": tf.constant(value) for i, value in enumerate(inputs)}
    module = tf.Module()
    module.keeps = keeps
    module.serve = tf.function(
        lambda *x: {f"o{i}": y for i, y in enumerate(tf.nest.flatten(function(*x), expand_composites=True))},
        input_signature=[tf.TensorSpec([None, *x.shape[1:]], x.dtype, key) for key, x in tensors.items()])
    tf.saved_model.save(module, str(root / name / "model"), module.serve, options)
    record(name, tensors, module.serve(*tensors.values()))


def record(name, inputs, outputs):
    for folder, values in (("in", inputs), ("out", outputs)):
        (root / name / folder).mkdir()
        for key, value in values.items():
            array = np.asarray(value)
            np.save(root / name / folder / key, array.astype("S") if array.dtype == object else array)


def texts(*values):
    return np.array(values, object)


def encoded(*tensors):
    return texts(*(tensor.numpy() for tensor in tensors))


def normal(*sizes):
    return random.normal(size=sizes).astype("f")


WORDS = texts("a", "", "é漢", "zz", "b")[:, None]
LINES = texts("The cat, the HAT!", "", "Éé 漢字  cat\tdog", " a,b,,c ", "12")
NUMBERS = np.array([[3], [0], [-7], [12], [99]])
IMAGES = (random.random((1, 8, 6, 3)) * 255).astype("f")

vectorize = keras.layers.TextVectorization(ngrams=2, output_mode="tf_idf")
vectorize.adapt(["the cat sat", "a hat éé", "dog the end 漢字"])
lookups = [keras.layers.StringLookup(vocabulary=["a", "é漢"], num_oov_indices=3, mask_token=""),
           keras.layers.Hashing(1000, salt=[133, 137]), keras.layers.StringLookup(vocabulary=["b"], output_mode="one_hot")]
integers = [keras.layers.IntegerLookup(vocabulary=[3, 12]), keras.layers.Hashing(1000),
            keras.layers.StringLookup(vocabulary=["a", "é漢"], invert=True)]
cross = keras.layers.HashedCrossing(50)
resources = [layer.lookup_table for layer in (vectorize._lookup_layer, lookups[0], lookups[2], integers[0], integers[2])]
save("keras", lambda w, n, t: [[f(w) for f in lookups], [f(n) for f in integers], cross((w, n)), vectorize(t)],
     WORDS, NUMBERS, LINES, keeps=[resources, vectorize._lookup_layer.idf_weights])

weights = tf.Variable(normal(4, 3))
table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "é漢", "b"], [1, 2, 3]), 0)
save("tabular", lambda w, x: [tf.gather(["no", "yes", "漢"], tf.argmax(tf.gather(weights, table.lookup(w[:, 0])), 1)), x * 2],
     WORDS, normal(2), keeps=[table, weights])

save("strings", lambda x, long: [
    strings.lower(x), strings.upper(x, "utf-8"), strings.strip(x), strings.length(x, "UTF8_CHAR"), strings.join([x, "k"], "-"),
    x + "!", x == x[0], strings.reduce_join([x, x], 0, separator="|"), strings.substr(x, 0, 2, "UTF8_CHAR"),
    strings.substr(x + "abc", -2, 5), strings.regex_replace(x, r"(\w)(\pL)", r"\2\1"), strings.regex_replace(x, "a*", "-"),
    strings.regex_replace(x, x[4] + "|a", "", False), strings.regex_full_match(x, r"\d*"), tf.unique(tf.tile(x, [2])),
    tf.where(x == "", "N", x), tf.pad(x, [[1, 1]]), io.decode_base64(io.encode_base64(x, True)), strings.format("{} x", tf.size(x)),
    strings.unsorted_segment_join(x, [0, 1, 0, 1, 0], 2, "+"), strings.to_hash_bucket(long, 10**9),
    strings.to_hash_bucket_fast(long, 10**9), strings.to_hash_bucket_strong(long, 10**9, [1, 2]),
], LINES, texts(*("é" + "xyz"[n % 3] * n for n in range(140))))


def splits(x):
    words = strings.split(x)
    return [words, strings.split(x, ",", 1), strings.split(x, maxsplit=1), strings.unicode_split(x, "UTF-8"),
            strings.unicode_decode_with_offsets(x + b"\xe2\x28\xff", "UTF-8"), strings.ngrams(words, [1, 2], pad_values=("<", ">")),
            strings.ngrams(words, 3, preserve_short_sequences=True), tf.compat.v1.string_split(x, delimiter=", "),
            words.to_sparse(), words.to_tensor("p", shape=[None, 3]), tf.gather(words, [2, 0]), strings.split(words, "a").to_tensor(),
            tf.ragged.range(strings.length(x)), tf.ragged.cross_hashed([words, x[:, None]], 100), tf.ragged.cross([words, x[:, None]])]


save("splits", splits, LINES)
save("numbers", lambda x, f: [
    strings.to_number(x), strings.to_number(x[:2], tf.int32), strings.as_string(f), strings.as_string(f, 2, scientific=True),
    strings.as_string(f, shortest=True), strings.as_string(tf.cast(f, tf.int64), width=5, fill="0"), strings.as_string(f > 0),
    io.decode_raw(x[:1] + "ab", tf.int16), io.decode_csv(x + ',"a,""b",', [[0.0], [""], [7]]),
], texts("12", " -3 ", "1e-3", "inf"), np.array([1.5, -1234567.1, 1e-7, 0], "f"))


def example(i):
    """The last feature keeps the bytes from ending in a zero, which NumPy would drop."""
    message = tf.train.Example()
    features = message.features.feature
    features["s"].bytes_list.value.extend([b"a", b"zz", b"b"][:i])
    if i != 1:
        features["f"].float_list.value.extend([i, 0.5])
        features["n"].int64_list.value.extend(range(1, i + 1))
    features["z"].bytes_list.value.append(b"q")
    return message.SerializeToString(deterministic=True)


EXAMPLES = texts(*map(example, range(4)))
save("examples", lambda x: [
    io.parse_example(x, dict(f=io.FixedLenFeature([2], tf.float32, [7, 8]), s=io.VarLenFeature(tf.string),
                             n=io.RaggedFeature(tf.int64), z=io.FixedLenFeature([], tf.string))),
    io.parse_example(x, dict(n=io.FixedLenSequenceFeature([], tf.int64, True, -1))),
    io.parse_single_example(x[2], dict(s=io.VarLenFeature(tf.string), f=io.FixedLenFeature([2], tf.float32))),
], EXAMPLES)


def sparse_ops(x):
    n, s = io.parse_example(x, dict(n=io.VarLenFeature(tf.int64), s=io.VarLenFeature(tf.string))).values()
    f, rows, row = tf.cast(n, tf.float32), tf.RaggedTensor.from_sparse(n), tf.constant([1.0, 2, 3])
    return [tf.nn.safe_embedding_lookup_sparse(weights, n, f), sparse.cross([n, s]), sparse.cross_hashed([n, s, x[:, None]], 77),
            sparse.concat(1, [n, n]), sparse.transpose(n), sparse.reshape(n, [-1, 2]), sparse.reduce_sum(f, 1),
            sparse.sparse_dense_matmul(f, weights[:3]), sparse.slice(n, [1, 1], [2, 5]), sparse.fill_empty_rows(s, "e"),
            sparse.add(f, tf.ones([4, 3])), f * row, f / row,
            raw.SparseDenseCwiseAdd(sp_indices=f.indices, sp_values=f.values, sp_shape=f.dense_shape, dense=row),
            [sparse.bincount(each, axis=-1) for each in (n, rows, sparse.to_dense(n))],
            [tf.math.bincount(each, axis=-1) for each in (n, rows)]]


save("sparse", sparse_ops, EXAMPLES, keeps=weights)

(files / "words.txt").write_text("a\nb\né漢\n")
(files / "columns.txt").write_bytes(b"a\t5\t1.5\nb\t14\t2.5\r\n")
from_file = tf.lookup.StaticVocabularyTable(tf.lookup.TextFileInitializer(str(files / "words.txt"), tf.string, -2, tf.int64, -1), 3)
columns = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(str(files / "columns.txt"), tf.int64, 1, tf.float32, 2), 0.0)
mutable = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, [0.0, 1.0])
mutable.insert(["a", "b"], [[2.0, 3], [4, 5]])
dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.float32, -1.0, -50, -51, 8)
dense.insert([3, 12], [0.5, 0.25])
labels = tf.Variable(["x", "é"])
save("tables", lambda w, n: [from_file.lookup(w), columns.lookup(n + 2), mutable.lookup(w), dense.lookup(n), dense.size(), tf.gather(labels, n % 2)],
     WORDS, NUMBERS, keeps=[from_file, columns, mutable, dense, labels])

large = tf.Variable(normal(70, 9))
in_slices = tf.saved_model.SaveOptions(experimental_sharding_callback=tf.train.experimental.MaxShardSizePolicy(700))
save("slices", lambda x: tf.matmul(large, x), normal(9, 2), keeps=large, options=in_slices)

pixels = tf.cast(tf.image.resize(IMAGES[0], (24, 20)), tf.uint8)
save("png", lambda x: [
    [io.decode_png(x[0], channels) for channels in (0, 1, 4)], io.decode_png(x[1], 3), io.decode_png(x[0], dtype=tf.uint16),
    io.decode_image(x[2], 3, tf.float32, expand_animations=False),
], encoded(*map(io.encode_png, (pixels, pixels[..., :1], tf.concat([pixels, pixels[..., :1]], -1)))))
save("jpeg", lambda x: [
    tf.map_fn(lambda one: io.decode_jpeg(one, 3, dct_method="INTEGER_ACCURATE"), x, fn_output_signature=tf.uint8),
    io.decode_jpeg(x[0], 1, dct_method="INTEGER_ACCURATE"), tf.image.extract_jpeg_shape(x[0]),
], encoded(io.encode_jpeg(pixels), io.encode_jpeg(pixels[..., :1]), io.encode_jpeg(pixels, progressive=True)))


def audio(x):
    samples, rate = tf.audio.decode_wav(x[0], 1, 900)
    power = raw.AudioSpectrogram(input=samples, window_size=400, stride=160, magnitude_squared=True)
    return [samples, raw.Mfcc(spectrogram=power, sample_rate=rate), raw.AudioSpectrogram(input=tf.audio.decode_wav(x[0])[0], window_size=64, stride=300)]


save("audio", audio, encoded(tf.audio.encode_wav(normal(800, 2) / 4, 16000)))

boxes = np.sort(random.random((2, 20, 3, 2, 2)).astype("f") * 1.2, -2).reshape(2, 20, 3, 4)
save("boxes", lambda b, s: [
    tf.image.combined_non_max_suppression(b, s, 4, 10, 0.4, 0.3),
    tf.image.combined_non_max_suppression(b[:, :, :1], s, 2, 50, 0.2, pad_per_class=True, clip_boxes=False),
], boxes, random.random((2, 20, 3)).astype("f"))
save("draws", lambda x: [
    tf.random.stateless_categorical(x, 7, [1, 2]), tf.shape(tf.random.categorical(x, 3)),
    tf.random.stateless_gamma([4, 3], [1, 2], [0.3, 1, 5]), raw.StatelessRandomGammaV2(shape=[5], seed=[3, 4], alpha=2.0),
], normal(5, 3))

FILTER = normal(3, 3, 3, 2)
WARP = dict(transforms=[[1.9, 0.23, -7, -0.31, 1.7, -2, 0.001, 0]], output_shape=[9, 7])


def fused(op, x, *operands, **attributes):
    """Python has no function for these ops."""
    node = tf.compat.v1.get_default_graph().create_op(op, [x, *map(tf.constant, operands)], [tf.float32], name="fused", attrs={
        key: tf.compat.v1.AttrValue(**value) for key, value in dict(T=dict(type=1), num_args=dict(i=1), **attributes).items()})
    return node.outputs[0]


WINDOW = dict(strides=dict(list=dict(i=[1] * 4)), padding=dict(s=b"SAME"))
save("images", lambda x: [
    [tf.image.resize(x, (3, 11), method, antialias=True) for method in ("bilinear", "bicubic", "lanczos3", "lanczos5", "gaussian", "mitchellcubic")],
    [raw.ImageProjectiveTransformV3(images=x, fill_value=3.0, interpolation=kind, fill_mode=edges, **WARP)
     for edges in ("CONSTANT", "REFLECT", "WRAP", "NEAREST") for kind in ("NEAREST", "BILINEAR")],
    raw.ImageProjectiveTransformV2(images=x, interpolation="BILINEAR", **WARP),
    raw.FusedPadConv2D(input=x, paddings=[[0, 0], [1, 1], [2, 0], [0, 0]], filter=FILTER, mode="REFLECT", strides=[1, 1, 2, 1], padding="VALID"),
    raw.FusedResizeAndPadConv2D(input=x, size=[7, 9], paddings=[[0, 0], [1, 1], [1, 1], [0, 0]], filter=FILTER, mode="SYMMETRIC", strides=[1] * 4, padding="SAME"),
    fused("_FusedMatMul", x[0, 0], FILTER[0, 0], FILTER[0, 0, 0], fused_ops=dict(list=dict(s=[b"BiasAdd", b"Relu"]))),
    fused("_FusedConv2D", x, FILTER, FILTER[0, 0, 0], TArgs=dict(list=dict(type=[1])), num_host_args=dict(i=0), fused_ops=dict(list=dict(s=[b"BiasAdd", b"Elu"])), **WINDOW),
], IMAGES)


def quantised(x):
    quantize, dequantize = tf.quantization.quantize, tf.quantization.dequantize
    by_channel = dict(mode="SCALED", axis=1, narrow_range=True)
    return [[dequantize(*quantize(x, low, high, kind, mode), mode=mode) for mode in ("MIN_COMBINED", "MIN_FIRST", "SCALED")
             for kind in (tf.quint8, tf.qint8) for low, high in ((-1.3, 2.0), (-2.0, 2.0), (-1.7, 1.7))],
            dequantize(*quantize(x, [-1.0, -2, 0], [1.0, 2, 3], tf.qint8, **by_channel), **by_channel),
            raw.QuantizeAndDequantizeV2(input=x, input_min=-1.0, input_max=1.5, range_given=True),
            raw.QuantizeAndDequantizeV3(input=x, input_min=-1.0, input_max=1.5, num_bits=4),
            raw.QuantizeAndDequantizeV4(input=x, input_min=[0.0] * 3, input_max=[0.0] * 3, axis=1, round_mode="HALF_UP")]


save("quantised", quantised, normal(5, 3))


def quantised_layers(x):
    codes = lambda values, low, high: tf.quantization.quantize(values, low, high, tf.quint8, "MIN_FIRST")
    values = lambda three: tf.quantization.dequantize(*three, mode="SCALED" if three[0].dtype == tf.qint32 else "MIN_FIRST")
    (a, a0, a1), (w, w0, w1), (b, b0, b1) = codes(x, -3.0, 7.0), codes(FILTER, -2.5, 2.0), codes(FILTER[0, 0, :, 0], -2.0, 2.0)
    flat = raw.QuantizedReshape(tensor=a, shape=[-1, 3], input_min=a0, input_max=a1)
    c, c0, c1 = raw.QuantizedConv2D(input=a, filter=w, min_input=a0, max_input=a1, min_filter=w0, max_filter=w1, strides=[1] * 4, padding="SAME")
    low, high = raw.RequantizationRange(input=c, input_min=c0, input_max=c1)
    pool = dict(input=a, min_input=a0, max_input=a1, ksize=[1, 2, 2, 1], strides=[1, 2, 2, 1], padding="VALID")
    pair = dict(x=a, y=b, min_x=a0, max_x=a1, min_y=b0, max_y=b1)
    return [values(three) for three in (
        raw.Requantize(input=c, input_min=c0, input_max=c1, requested_output_min=low, requested_output_max=high, out_type=tf.quint8),
        raw.QuantizeDownAndShrinkRange(input=c, input_min=c0, input_max=c1, out_type=tf.quint8),
        raw.QuantizedMatMul(a=flat[0], b=flat[0], min_a=a0, max_a=a1, min_b=a0, max_b=a1, transpose_a=True),
        raw.QuantizedBiasAdd(input=a, bias=b, min_input=a0, max_input=a1, min_bias=b0, max_bias=b1, out_type=tf.qint32),
        raw.QuantizedAdd(**pair), raw.QuantizedMul(**pair), raw.QuantizedMaxPool(**pool), raw.QuantizedAvgPool(**pool),
        raw.QuantizedRelu(features=a, min_features=a0, max_features=a1), raw.QuantizedRelu6(features=a, min_features=a0, max_features=a1),
        raw.QuantizedConcat(concat_dim=0, values=[flat[0], tf.reshape(b, [1, 3])], input_mins=[a0, b0], input_maxes=[a1, b1]))]


save("quantised_layers", quantised_layers, normal(1, 4, 4, 3) * 3)

# A model of TensorFlow 1, with the first forms of the ops, a partitioned variable, and assets in a collection.
v1 = tf.compat.v1
with tf.Graph().as_default(), v1.Session() as session:
    x = v1.placeholder(tf.string, [None])
    kinds, keys, rows = dict(key_dtype=tf.string, value_dtype=tf.int64), tf.constant(["a", "b"]), tf.constant([4, 5], tf.int64)
    path = tf.constant(str(files / "words.txt"))
    v1.add_to_collection(v1.GraphKeys.ASSET_FILEPATHS, path)
    fixed, listed, fixed2 = raw.HashTable(**kinds), raw.HashTable(**kinds), raw.HashTableV2(**kinds)
    changing = [raw.MutableHashTable(**kinds), raw.MutableHashTableOfTensors(value_shape=[1], **kinds)]
    changing2 = raw.MutableHashTableV2(**kinds)
    with tf.control_dependencies([raw.LookupTableInsertV2(table_handle=changing2, keys=keys, values=rows)]):
        removed = raw.LookupTableRemoveV2(table_handle=changing2, keys=keys[:1])
    main = tf.group(
        raw.InitializeTable(table_handle=fixed, keys=keys, values=rows), raw.InitializeTableV2(table_handle=fixed2, keys=keys, values=rows),
        raw.InitializeTableFromTextFile(table_handle=listed, filename=path, key_index=-2, value_index=-1), removed,
        raw.LookupTableImport(table_handle=changing[0], keys=keys[:1], values=rows[:1]),
        raw.LookupTableInsert(table_handle=changing[1], keys=keys, values=rows[:, None]))
    parsed = raw.ParseExample(serialized=x, names=tf.zeros(0, tf.string), sparse_keys=["s"], dense_keys=["f"], dense_defaults=[[1.0, 2]],
                              sparse_types=[tf.string], dense_shapes=[[2]])
    words, missing = parsed.sparse_values[0], tf.constant(-1, tf.int64)
    parts = v1.get_variable("parts", [7, 2], partitioner=v1.fixed_size_partitioner(3))
    bitmap = bytes.fromhex("424d3e000000000000003600000028000000020000000100000001001800" + "00" * 24 + "0102030405060000")
    results = tf.nest.flatten([
        [raw.LookupTableFind(table_handle=each, keys=words, default_value=missing) for each in (fixed, listed)],
        [raw.LookupTableFindV2(table_handle=each, keys=words, default_value=missing) for each in (fixed2, changing2)],
        [raw.LookupTableSize(table_handle=each) for each in changing],
        raw.LookupTableExport(table_handle=changing[0], Tkeys=tf.string, Tvalues=tf.int64),
        raw.ParseSingleExample(serialized=x[2], dense_defaults=[], num_sparse=1, sparse_keys=["n"], dense_keys=[], sparse_types=[tf.int64], dense_shapes=[]),
        tf.matmul(parts, raw.Print(input=parsed.dense_values[0], data=[missing]), transpose_b=True), io.decode_bmp(bitmap),
        raw.RegexFullMatch(input=words, pattern=words[0]), raw.UnicodeDecode(input=words, input_encoding="UTF-8"),
        raw.SparseCrossHashed(indices=[], values=[], shapes=[], dense_inputs=[x[:, None]] * 2, num_buckets=99, strong_hash=True, salt=[1, 2]),
    ])
    with tf.control_dependencies([tf.print(missing)]):
        outputs = {f"o{i}": tf.identity(result) for i, result in enumerate(results)}
    session.run([v1.global_variables_initializer(), main])
    v1.saved_model.simple_save(session, str(root / "version1" / "model"), {"x0": x}, outputs, legacy_init_op=main)
    record("version1", {"x0": EXAMPLES}, session.run(outputs, {x: EXAMPLES}))

shutil.make_archive(str(Path(__file__).parent.parent / "resources/dev/balboa/loading/served"), "zip", root)
