"""Writes the files that the tests of dev.balboa.io read. Needs NumPy, SciPy, PyTorch and safetensors."""

from pathlib import Path

import numpy as np
import scipy.sparse
import torch
from safetensors.torch import save_file

folder = Path(__file__).parent.parent / "resources/dev/balboa/io"
folder.mkdir(parents=True, exist_ok=True)
cube = np.arange(24).reshape(2, 3, 4)

np.save(folder / "cube.npy", cube.astype("<i2"))
np.save(folder / "cube_fortran_big.npy", np.asfortranarray(cube.astype(">f8")))
for major in (2, 3):
    with open(folder / f"cube_version{major}.npy", "wb") as out:
        np.lib.format.write_array(out, cube.astype(">u4"), version=(major, 0))
np.save(folder / "loose_bools.npy", np.array([0, 1, 2, 255], np.uint8).view(bool))
np.save(folder / "text_fortran_big.npy", np.asfortranarray(np.array([["", "é漢"], ["a\0b", "z"]], ">U3")))
np.save(folder / "pickled.npy", np.array([{}, None]))

types = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64".split()
values = np.array([[0, 1], [100, 7]])
np.savez(folder / "types.npz", **{name: values.astype(name) for name in types})
swapped = {name: values.astype(np.dtype(name).newbyteorder(">")) for name in types}
np.savez_compressed(folder / "types_big_compressed.npz", **swapped)
np.savez(folder / "with_labels.npz", x=values, labels=np.array(["a", "b"]))

for layout in ("csr", "csc", "coo", "dia"):
    matrix = scipy.sparse.csr_array([[1, 0, 2.5], [0, 0, -3]]).asformat(layout)
    scipy.sparse.save_npz(folder / f"sparse_{layout}.npz", matrix)

tensors = {name: torch.tensor(values).to(getattr(torch, name)) for name in types + ["bfloat16"]}
save_file(tensors, folder / "types.safetensors", metadata={"format": "pt"})

# Version 1 of the checkpoint format, as docs/files.md describes it. It must stay readable.
checkpoint = {
    "layers/0": torch.tensor([1.0, 2.0]),
    "named/a%2Fb%25": torch.tensor(3.0),
    "mean": torch.tensor([4.0]),
    "random": torch.tensor([42, 5]),
    "step": torch.tensor(1200),
    "best/value": torch.tensor(0.25, dtype=torch.float64),
}
notes = {"balboa.checkpoint": "1", "balboa.text/run": "first", "balboa.text/precision": "BFLOAT16"}
save_file(checkpoint, folder / "checkpoint_version1.safetensors", metadata=notes)
