#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Runs half_resnet and torchvision's ResNet-18 in fp16, and prints each one's time and its error from float64."""

import argparse
import copy
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
import torchvision
from safetensors.torch import save_file

PASSES, SIDE = 100, 224


def make_model(images: torch.Tensor) -> torch.nn.Module:
    """Random weights that half holds, with batch norms that have seen the images."""
    model: torch.nn.Module = torchvision.models.resnet18().cuda()
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = None
            module.weight.uniform_(0.5, 1.5)
            module.bias.normal_(0, 0.1)
    model(images.float())
    return model.eval().half()


def milliseconds(model: torch.nn.Module, images: torch.Tensor) -> float:
    """Timed as the program times itself: on the host, over many passes."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(PASSES):
        model(images)
    torch.cuda.synchronize()
    return 1e3 * (time.perf_counter() - start) / PASSES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built half_resnet")
    parser.add_argument("--batch", type=int, default=128)
    flags = parser.parse_args()

    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    images = torch.randn(flags.batch, 3, SIDE, SIDE).half().cuda()
    model = make_model(images)
    expected = copy.deepcopy(model).double()(images.double())

    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("weights.safetensors", "images.npy", "logits.npy")]
        save_file(model.state_dict(), files[0])
        np.save(files[1], images.cpu().numpy())
        command = [flags.program.resolve(), *files, "--time", str(PASSES)]
        *_, device, timing = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
        results = {"Half": (torch.from_numpy(np.load(files[2])).cuda(), float(timing.split()[0]))}
    torch.backends.cudnn.benchmark = True
    model, images = model.to(memory_format=torch.channels_last), images.to(memory_format=torch.channels_last)
    results["PyTorch"] = model(images), milliseconds(model, images)

    print(f"Half on {device}; PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    print(f"{'':8}    ms  relative error")
    for name, (logits, elapsed) in results.items():
        print(f"{name:8} {elapsed:.3f} {(logits.double() - expected).norm() / expected.norm():15.2e}")


if __name__ == "__main__":
    main()
