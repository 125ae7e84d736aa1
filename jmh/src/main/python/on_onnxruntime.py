"""Times a model on ONNX Runtime, for `./balboa bench --onnx`.

Takes MODEL INPUTS OUTPUT WARMUP MEASURED. It saves the output whose name sorts first, and prints microseconds.
"""
import os
import sys

import numpy as np
import onnxruntime

from column import microseconds


def main(model, inputs, output, warmup, measured):
    options = onnxruntime.SessionOptions()
    # By default it counts the host's cores, and not the container's.
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    session = onnxruntime.InferenceSession(model, options)
    feeds = dict(np.load(inputs))
    names = sorted(each.name for each in session.get_outputs())
    np.save(output, session.run(names, feeds)[0])
    print(microseconds(lambda: session.run(names, feeds), float(warmup) / 4, float(measured), 5))


if __name__ == "__main__":
    main(*sys.argv[1:])
