"""Times everyday calls on one Python peer, for `./balboa bench --calls --python PATH`.

FOLDER holds PEER.txt, with an expression on each line, and ROW.npz with that row's operands. This writes
ROW.PEER.npy beside it, and prints `ROW MICROSECONDS`.
"""
import functools
import sys
from pathlib import Path

import numpy as np
import torch
from scipy import special

from column import microseconds


def grad(function, x):
    leaf = x.detach().requires_grad_()
    return torch.autograd.grad(function(leaf), leaf)[0]


NAMES = {
    "np": np,
    "torch": torch,
    "F": torch.nn.functional,
    "special": special,
    "rng": np.random.default_rng(0),
    "grad": grad,
    "nchw": lambda x: x.permute(0, 3, 1, 2),
    "nhwc": lambda x: x.permute(0, 2, 3, 1),
}


def main(peer, folder, warmup, measured):
    names = NAMES | {"xp": torch if peer == "TORCH" else np}
    for row, expression in enumerate((folder / f"{peer}.txt").read_text().splitlines()):
        if expression:
            with np.load(folder / f"{row}.npz") as file:
                operands = [torch.from_numpy(x).clone() if peer == "TORCH" else x for x in file.values()]
                call = functools.partial(eval(f"lambda {', '.join(file)}: {expression}", names), *operands)
            result = call()
            np.save(folder / f"{row}.{peer}.npy", np.asarray(result[0] if isinstance(result, tuple) else result))
            print(row, microseconds(call, warmup / 4, measured / 2, 5), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4]))
