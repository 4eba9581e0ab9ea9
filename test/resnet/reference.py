# SPDX-License-Identifier: MPL-2.0
"""Checks half_resnet, on the CPU and on a GPU if there is one, against NumPy in float64.

Usage: reference.py PROGRAM
"""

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

RANDOM = np.random.default_rng(18)
BLOCKS = [(f"layer{stage}.{i}.", 2 if stage > 1 and i == 0 else 1) for stage in range(1, 5) for i in range(2)]


def make_weights(width, classes):
    weights = {}

    def add(convolution, norm, outputs, channels, size):
        weights[convolution + ".weight"] = RANDOM.normal(size=(outputs, channels, size, size)) / size / channels**0.5
        for part, middle in {"weight": 1, "bias": 0, "running_mean": 0, "running_var": 1}.items():
            weights[f"{norm}.{part}"] = middle + RANDOM.uniform(-0.3, 0.3, outputs)

    add("conv1", "bn1", width, 3, 7)
    for name, stride in BLOCKS:
        add(name + "conv1", name + "bn1", width * stride, width, 3)
        add(name + "conv2", name + "bn2", width * stride, width * stride, 3)
        if stride > 1:
            add(name + "downsample.0", name + "downsample.1", width * stride, width, 1)
        width *= stride
    weights |= {"fc.weight": RANDOM.normal(size=(classes, width)) / width**0.5, "fc.bias": RANDOM.normal(size=classes)}
    # Values that half holds, in the types that PyTorch saves.
    weights = {name: values.astype(np.float16).astype(np.float32) for name, values in weights.items()}
    return weights | {"bn1.num_batches_tracked": np.array(5)}


def windows(x, size, stride):
    padded = np.pad(x, [(0, 0), (0, 0), (size // 2,) * 2, (size // 2,) * 2])
    return np.lib.stride_tricks.sliding_window_view(padded, (size, size), (2, 3))[:, :, ::stride, ::stride]


def reference(weights, x):
    def layer(convolution, norm, x, stride):
        filters = weights[convolution + ".weight"]
        y = np.einsum("nchwij,ocij->nohw", windows(x, filters.shape[2], stride), filters, optimize=True)
        gain, bias, mean, variance = (
            weights[f"{norm}.{part}"].astype(np.float64)[:, None, None]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        return (y - mean) / np.sqrt(variance + 1e-5) * gain + bias

    x = windows(layer("conv1", "bn1", x.astype(np.float64), 2).clip(0), 3, 2).max((4, 5))
    for name, stride in BLOCKS:
        hidden = layer(name + "conv1", name + "bn1", x, stride).clip(0)
        if stride > 1:
            x = layer(name + "downsample.0", name + "downsample.1", x, stride)
        x = (layer(name + "conv2", name + "bn2", hidden, 1) + x).clip(0)
    return x.mean((2, 3)) @ weights["fc.weight"].T + weights["fc.bias"]


def run(folder, weights, x, *flags):
    save_file(weights, folder / "w.safetensors")
    np.save(folder / "x.npy", x)
    (folder / "y.npy").unlink(missing_ok=True)
    files = [folder / name for name in ("w.safetensors", "x.npy", "y.npy")]
    return subprocess.run([sys.argv[1], *files, *flags], capture_output=True, text=True, check=False)


def check_values(folder):
    for width, classes, shape in [(16, 100, (2, 3, 64, 64)), (5, 33, (3, 3, 37, 50)), (8, 40, (1, 3, 1, 1))]:
        weights, x = make_weights(width, classes), RANDOM.normal(size=shape).astype(np.float16)
        expected = reference(weights, x)
        for flags in ([], ["--cpu"]):
            done = run(folder, weights, x, "--time", "1", *flags)
            assert done.returncode == 0 and "ms a pass" in done.stdout, done
            y = np.load(folder / "y.npy")
            assert y.dtype == np.float32 and y.shape == expected.shape
            error = np.linalg.norm(y - expected) / np.linalg.norm(expected)
            print(shape, done.stdout.splitlines()[-2], f"error {error:.2g}")
            # One rounding is 2e-4, and the longest path has 18.
            assert error < 2e-4 * 18**0.5


def check_errors(folder):
    weights, x = make_weights(4, 3), np.ones((1, 3, 8, 8), np.float16)
    missing = {name: values for name, values in weights.items() if name != "layer3.0.downsample.1.bias"}
    for cause, arguments in [
        ("no tensor 'layer3.0.downsample.1.bias'", (missing, x)),
        ("deeper ResNet", (weights | {"layer1.2.conv1.weight": weights["fc.bias"]}, x)),
        ("'conv1.weight' is [4, 3, 7, 7], but what it follows needs [4, 8, 7, 7]", (weights, np.ones((1, 8, 8, 3)))),
        ("not finite", (weights | {"bn1.weight": weights["bn1.weight"] * 1e9}, x)),
        ("x.npy", (weights, np.full(x.shape, 1e5))),
        ("x.npy", (weights, x[0])),
        ("is empty", (weights, x[:0])),
    ]:
        done = run(folder, *arguments)
        assert done.returncode == 1 and cause in done.stderr, (cause, done)
        assert not (folder / "y.npy").exists()


with tempfile.TemporaryDirectory() as name:
    check_values(Path(name))
    check_errors(Path(name))
