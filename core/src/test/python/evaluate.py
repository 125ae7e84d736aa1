"""Records the op table's expected values where TensorFlow lacks an op or departs from NumPy.

The table test starts this when it is given -Dpython=PATH, a Python with NumPy, SciPy and PyTorch.
Each line in is an expression and its arrays a, b, c, ..., separated by tabs; each line out is the
result. An array is `TYPE;sizes;values`.
"""
import json
import sys
import warnings

import numpy as np
import scipy.fft
import scipy.integrate
import scipy.linalg
import scipy.signal
import scipy.special
import scipy.stats
import torch


def updated(array, index, mode, values):
    """A copy of an array with values set, added, multiplied in, or the least or largest kept, at an index."""
    result = array.copy()
    if mode == "set":
        result[index] = values
    else:
        {"add": np.add, "mul": np.multiply, "min": np.minimum, "max": np.maximum}[mode].at(result, index, values)
    return result


NAMES = {"np": np, "scipy": scipy, "torch": torch, "F": torch.nn.functional, "t": torch.from_numpy, "updated": updated}


def decode(text):
    dtype, sizes, values = text.split(";")
    flat = np.array([float(value) for value in values.split()])
    return flat.astype(dtype.lower()).reshape([int(size) for size in sizes.split()])


def encode(result):
    array = np.asarray(result)
    is_float = array.dtype.kind == "f"
    # Fourteen digits are far more than the tolerances need, and keep the files short.
    values = [float(f"{value:.14g}") if is_float else int(value) for value in array.flat]
    sizes = " ".join(map(str, array.shape))
    return f"{'FLOAT64' if is_float else 'INT64'};{sizes};{' '.join(map(json.dumps, values))}"


warnings.simplefilter("ignore")
for line in sys.stdin:
    expression, *arrays = line.rstrip("\n").split("\t")
    try:
        inputs = dict(zip("abcdefgh", map(decode, filter(None, arrays))))
        print(encode(eval(expression, {**NAMES, **inputs, "inputs": inputs.values()})), flush=True)
    except Exception as error:
        print(repr(error), flush=True)
