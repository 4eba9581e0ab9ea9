#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Prints the CPU seconds that small files take to compile, with Half::half and with Eigen::half."""

import argparse
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

GXX = ["g++", "-xc++"]
NVCC = ["nvcc", "-x=cu", "--expt-relaxed-constexpr", "-DEIGEN_USE_GPU", "-gencode=arch=compute_90a,code=sm_90a"]

# For each module, Half's header and Eigen's, and the parameters that a case may use.
CORE = ("Half/Core", "Eigen/Core", "Eigen::Matrix<H, -1, -1>& a, Eigen::Matrix<H, -1, -1>& c")
TENSORS = """Eigen::TensorMap<Eigen::Tensor<H, 2>> a, Eigen::TensorMap<Eigen::Tensor<H, 2>> c,
    Eigen::TensorMap<Eigen::Tensor<H, 1>> v, Eigen::array<int, 1> axis, Eigen::array<Eigen::IndexPair<int>, 1> dims"""
CPU = ("Half/Tensor", "unsupported/Eigen/CXX11/Tensor", TENSORS)
GPU = (*CPU[:2], TENSORS + ", Eigen::GpuDevice& gpu")

EPILOGUES = ["x", "x + c", "x.tanh()", "(x + c).sigmoid() * a", "x.cwiseMax(H(0))"]
CASES = [
    ("only the Core header", GXX, CORE, ""),
    ("a matrix's sum and norm", GXX, CORE, "c(0) = a.sum() + a.norm();"),
    ("a matrix product", GXX, CORE, "c = a * a;"),
    ("one tensor sum", GXX, CPU, "v = a.sum(axis);"),
    ("only the Tensor header", NVCC, GPU, ""),
    ("a * b + c", NVCC, GPU, "c.device(gpu) = a * a + c;"),
    ("a sum along an axis", NVCC, GPU, "v.device(gpu) = a.sum(axis);"),
    (
        "a contraction, bare and with four epilogues",
        NVCC,
        GPU,
        "const auto x = a.contract(a, dims);" + "".join(f"c.device(gpu) = {e};" for e in EPILOGUES),
    ),
]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str], text: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "file").write_text(text)
        before = children_seconds()
        subprocess.run([*command, "-c", "file", "-o", "file.o"], cwd=folder, check=True)
        return children_seconds() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigen", type=Path, default=Path("/usr/include/eigen3"), help="Eigen's include folder")
    parser.add_argument("--rounds", type=int, default=3, help="how often each file is compiled; the least time counts")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    flags = ["-std=c++17", "-O2", "-w", f"-I{ROOT}", "-isystem", str(arguments.eigen.resolve())]
    print("| Compiler | The file has | Half | `Eigen::half` | Ratio |\n|---|---|---|---|---|")
    for name, compiler, (our_header, their_header, parameters), body in CASES:
        if shutil.which(compiler[0]) is None:
            print(f"| {compiler[0]} | {name} | skipped: no such compiler | | |")
            continue
        function = f"void work({parameters}) {{ {body} }}" if body else ""
        texts = [
            f"#include <{header}>\nusing H = {scalar};\n{function}\n"
            for header, scalar in ((our_header, "Half::half"), (their_header, "Eigen::half"))
        ]
        rounds = [[seconds([*compiler, *flags], text) for text in texts] for _ in range(arguments.rounds)]
        ours, theirs = (min(times) for times in zip(*rounds, strict=True))
        print(f"| {compiler[0]} | {name} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
