"""Runs the SavedModels that DeployedTest wrote to a folder in TensorFlow, XLA and TFLite.

Needs TensorFlow 2.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

# TFLite has no such built-in op.
NOT_IN_TFLITE = {"maxPool3d"}


def in_tensorflow(folder, x, compiled=False):
    model = tf.saved_model.load(str(folder))
    serve = model.signatures["serving_default"]
    return tf.function(lambda x: serve(x=x)["output"], jit_compile=compiled, autograph=False)(x)


def in_xla(folder, x):
    return in_tensorflow(folder, x, compiled=True)


def in_tflite(folder, x):
    model = tf.lite.TFLiteConverter.from_saved_model(str(folder)).convert()
    return tf.lite.Interpreter(model_content=model).get_signature_runner()(x=x)["output"]


failures = []
for folder in sorted(Path(sys.argv[1]).iterdir()):
    eager = np.load(folder / "eager.npz")
    for run in [in_tensorflow, in_xla] + ([] if folder.name in NOT_IN_TFLITE else [in_tflite]):
        try:
            np.testing.assert_allclose(run(folder, eager["x"]), eager["y"], 1e-4, 1e-5)
        except Exception as error:
            failures.append(f"FAILED {folder.name} {run.__name__}: {str(error)[:500]}")
sys.exit("\n".join(failures) or None)
