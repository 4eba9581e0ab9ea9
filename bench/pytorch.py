#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Runs the memory-bound GPU benchmarks, then the same work in eager PyTorch, and prints both as shares of a copy."""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import torch

Work = Callable[[], object]


def seconds(work: Work) -> float:
    """The median time of one call, from events on the stream."""
    work()
    samples = []
    for _ in range(5):
        start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(10):
            work()
        stop.record()
        stop.synchronize()
        samples.append(start.elapsed_time(stop) * 1e-4)
    return float(statistics.median(samples))


def cases() -> dict[str, tuple[int, Work]]:
    """For each of Half's cases, the passes over 2^28 halves that it needs, and the work. PyTorch is row-major."""
    x, y = (torch.rand(16384, 16384, device="cuda", dtype=torch.half) * 2 - 1 for _ in range(2))
    out, rows, cube = torch.empty_like(x), x.view(65536, 4096), x.view(128, 128, 128, 128)
    square: dict[str, tuple[int, Work]] = {
        "a * x + y": (3, lambda: torch.add(y, x, alpha=1.5, out=out)),
        "tanh": (2, lambda: torch.tanh(x, out=out)),
        "exp": (2, lambda: torch.exp(x, out=out)),
        "sigmoid": (2, lambda: torch.sigmoid(x, out=out)),
        "sum": (1, x.sum),
        "sum of x * y": (2, lambda: (x * y).sum()),
        "sum inner": (1, lambda: x.sum(1)),
        "sum outer": (1, lambda: x.sum(0)),
        "maximum inner": (1, lambda: x.amax(1)),
        "maximum outer": (1, lambda: x.amax(0)),
        "transpose": (2, lambda: out.copy_(x.t())),
        "bias along inner": (2, lambda: torch.add(x, y[0], out=out)),
    }
    return {f"{name}, 16384x16384": case for name, case in square.items()} | {
        "copy": (2, lambda: out.copy_(x)),
        "shuffle 3x2x1x0, 128x128x128x128": (2, lambda: out.view_as(cube).copy_(cube.permute(3, 2, 1, 0))),
        "cumsum inner, 4096x65536": (2, lambda: rows.cumsum(1)),
        "softmax inner, 4096x65536": (2, lambda: rows.softmax(1)),
        "layerNorm inner, 4096x65536": (2, lambda: torch.nn.functional.layer_norm(rows, (4096,))),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built bench_gpu")
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "half.json"
        wanted = "^memory/.*, (16384x16384|4096x65536|128x128x128x128)$"
        subprocess.run([program, "--filter", wanted, "--json", report], check=True, stdout=subprocess.DEVNULL)
        ours = {row["name"]: row["results"][1]["ratio"] for row in json.loads(report.read_text())["cases"]}

    rates = {name: passes / seconds(work) for name, (passes, work) in cases().items()}
    copy = rates.pop("copy")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}; shares of a copy's bandwidth")
    print(f"{'':36} Half  PyTorch")
    for name, rate in rates.items():
        print(f"{name:36} {ours[name]:.2f}  {rate / copy:.2f}")


if __name__ == "__main__":
    main()
