# SPDX-License-Identifier: MPL-2.0
"""Has NumPy or the safetensors package write files, Copy.cpp load and save them, and the package read them back.

Usage: interop.py npy|npz|safetensors COPY_PROGRAM
"""

import itertools
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

FORMAT, PROGRAM = sys.argv[1:]
try:
    import ml_dtypes
    import numpy as np

    if FORMAT == "safetensors":
        import safetensors.numpy
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

TYPES = [
    *map(np.dtype, ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]),
    np.dtype(ml_dtypes.bfloat16),
]
BYTE_FLOATS = [np.dtype(ml_dtypes.float8_e4m3fn), np.dtype(ml_dtypes.float8_e5m2)]
SHAPES = [(), (0,), (1,), (4099,), (3, 0, 2), (1, 5, 1), (7, 5, 33)]
COPIES = list(itertools.product(["float16", "float32"], "FC"))
RANDOM = np.random.default_rng(8)


def values(dtype, shape):
    """Any bits at all for half of the elements, and numbers within half's range for the others."""
    count = int(np.prod(shape))
    if dtype.kind == "b":
        return np.asarray(RANDOM.random(shape) < 0.5)
    wild = np.frombuffer(RANDOM.bytes(count * dtype.itemsize), dtype)
    tame = (RANDOM.standard_normal(count) * 2.0 ** RANDOM.integers(-26, 17, count)).astype(dtype)
    return np.where(RANDOM.random(count) < 0.5, wild, tame).reshape(shape)


def check(name, ours, original, dtype):
    exact = original.astype(np.float32) if original.dtype.kind == "V" else original
    expected = exact.astype(dtype)
    assert ours.dtype == expected.dtype and ours.shape == expected.shape, name
    numbers = ~np.isnan(expected)
    assert np.array_equal(np.isnan(ours), ~numbers), name
    assert ours[numbers].tobytes() == expected[numbers].tobytes(), name


def npy(folder):
    arrays = {}
    for dtype, shape, order, endian, version in itertools.product(TYPES, SHAPES, "CF", "<>", (1, 2, 3)):
        if version > 1 and shape != SHAPES[-1] or endian == ">" and dtype.kind == "V":
            continue
        array = values(dtype, shape)
        path = folder / f"{len(shape)}-{len(arrays)}-{dtype.name}.npy"
        stored = array.astype(dtype if endian == "<" else dtype.newbyteorder(">"), order=order)
        with path.open("wb") as file:
            np.lib.format.write_array(file, stored, version=(version, 0))
        arrays[path] = array
    subprocess.run([PROGRAM, *arrays], check=True)
    for (path, array), (dtype, order) in itertools.product(arrays.items(), COPIES):
        ours = np.load(f"{path}.{dtype}.{order}")
        assert ours.flags[f"{order}_CONTIGUOUS"], path
        check(path, ours, array, dtype)
    return len(arrays)


def npz(folder):
    arrays = {
        f"{dtype.name}/é {shape} {order}": np.asarray(values(dtype, shape), order=order)
        for dtype, shape, order in itertools.product(TYPES, SHAPES, "CF")
    }
    files = {folder / "stored.npz": arrays, folder / "compressed.npz": arrays, folder / "none.npz": {}}
    for path, tensors in files.items():
        (np.savez_compressed if path.stem == "compressed" else np.savez)(path, **tensors)
    subprocess.run([PROGRAM, *files], check=True)
    for (path, tensors), (dtype, order) in itertools.product(files.items(), COPIES):
        with np.load(f"{path}.{dtype}.{order}") as ours:
            method = zipfile.ZIP_DEFLATED if dtype == "float32" else zipfile.ZIP_STORED
            assert sorted(ours) == sorted(tensors) and all(entry.compress_type == method for entry in ours.zip.filelist)
            for name, array in tensors.items():
                check(name, ours[name], array, dtype)
    return len(arrays)


def safetensors_files(folder):
    arrays = {f'{dtype.name} "é\\{shape}': values(dtype, shape) for dtype in TYPES for shape in SHAPES}
    arrays |= {dtype.name: np.arange(256, dtype=np.uint8).view(dtype) for dtype in BYTE_FLOATS}
    files = {
        folder / "all.safetensors": (arrays, {"format": "pt", "naïve\n": ""}),
        folder / "none.safetensors": ({}, None),
    }
    for path, (tensors, metadata) in files.items():
        safetensors.numpy.save_file(tensors, path, metadata)
    subprocess.run([PROGRAM, *files], check=True)
    for (path, (tensors, metadata)), (dtype, order) in itertools.product(files.items(), COPIES):
        with safetensors.safe_open(f"{path}.{dtype}.{order}", "numpy") as ours:
            assert ours.metadata() == metadata and sorted(ours.keys()) == sorted(tensors)
            for name, array in tensors.items():
                check(name, ours.get_tensor(name), array, dtype)
    return len(arrays)


with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
    copy = {"npy": npy, "npz": npz, "safetensors": safetensors_files}[FORMAT]
    print(copy(Path(scratch)), "arrays came back with equal values")
