# SPDX-License-Identifier: MPL-2.0
"""Checks half_transformer, on the CPU and on a GPU if there is one, against NumPy in float64.

Usage: reference.py PROGRAM
"""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

try:
    import numpy as np
    from safetensors.numpy import save_file
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

RANDOM = np.random.default_rng(8)


def make_weights(width, hidden):
    shapes = {
        "norm1.": (width,),
        "norm2.": (width,),
        "self_attn.in_proj_": (3 * width, width),
        "self_attn.out_proj.": (width, width),
        "linear1.": (hidden, width),
        "linear2.": (width, hidden),
    }
    weights = {}
    for prefix, shape in shapes.items():
        weights[prefix + "weight"] = RANDOM.normal(size=shape) / math.sqrt(shape[-1]) + (len(shape) == 1)
        weights[prefix + "bias"] = RANDOM.normal(size=shape[0]) / 4
    return {name: values.astype(np.float16) for name, values in weights.items()}


def reference(weights, x, heads):
    def norm(prefix, x):
        standard = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return standard * weights[prefix + "weight"] + weights[prefix + "bias"]

    def linear(prefix, x):
        return x @ weights[prefix + "weight"].T + weights[prefix + "bias"]

    x = x.astype(np.float64)
    batch, tokens, width = x.shape
    projected = linear("self_attn.in_proj_", norm("norm1.", x))
    q, k, v = projected.reshape(batch, tokens, 3, heads, -1).transpose(2, 0, 3, 1, 4)
    shares = np.tril(np.exp(q @ k.swapaxes(2, 3) / math.sqrt(width / heads)))
    attended = (shares / shares.sum(-1, keepdims=True)) @ v
    x = x + linear("self_attn.out_proj.", attended.swapaxes(1, 2).reshape(x.shape))
    hidden = linear("linear1.", norm("norm2.", x))
    return x + linear("linear2.", hidden * (1 + np.vectorize(math.erf)(hidden / math.sqrt(2))) / 2)


def run(folder, weights, x, *flags):
    save_file(weights, folder / "w.safetensors")
    np.save(folder / "x.npy", x)
    (folder / "y.npy").unlink(missing_ok=True)
    files = [folder / name for name in ("w.safetensors", "x.npy", "y.npy")]
    return subprocess.run([sys.argv[1], *files, *flags], capture_output=True, text=True, check=False)


def check_values(folder):
    shapes = [(2, 72, 128, 2, 512), (3, 37, 60, 5, 99), (1, 1, 48, 1, 7), (1, 9, 264, 1, 8)]
    for batch, tokens, width, heads, hidden in shapes:
        weights, x = make_weights(width, hidden), RANDOM.normal(size=(batch, tokens, width)).astype(np.float16)
        expected = reference(weights, x, heads)
        for flags in ([], ["--cpu"]):
            done = run(folder, weights, x, "--heads", str(heads), "--time", "1", *flags)
            assert done.returncode == 0 and "ms a pass" in done.stdout, done
            y = np.load(folder / "y.npy")
            assert y.dtype == np.float16 and y.shape == x.shape
            error = np.linalg.norm(y - expected) / np.linalg.norm(expected)
            print(x.shape, done.stdout.splitlines()[-2], f"error {error:.2g}")
            # One rounding is 2e-4, and the longest path has ten.
            assert error < 2e-4 * math.sqrt(10)


def check_errors(folder):
    weights, x = make_weights(16, 8), np.ones((1, 2, 16), np.float16)
    missing = {name: values for name, values in weights.items() if name != "norm2.bias"}
    for cause, arguments in [
        ("no tensor 'norm2.bias'", (missing, x)),
        ("'linear2.weight' is [8, 16]", (weights | {"linear2.weight": weights["linear1.weight"]}, x)),
        ("width 32 needs [32]", (weights, np.ones((1, 2, 32)))),
        ("--heads 3 does not divide", (weights, x, "--heads", "3")),
        ("x.npy", (weights, x[0])),
        ("is empty", (weights, x[:0])),
    ]:
        done = run(folder, *arguments)
        assert done.returncode == 1 and cause in done.stderr, (cause, done)
        assert not (folder / "y.npy").exists()


with tempfile.TemporaryDirectory() as name:
    check_values(Path(name))
    check_errors(Path(name))
