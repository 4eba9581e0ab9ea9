#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Times Half::loadNpy and numpy.load, with asfortranarray for F, in turns, each in a new process, on cached files of 1 GiB."""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

NUMPY = """
import resource, sys, time, numpy
start = time.perf_counter()
matrix = numpy.load(sys.argv[1])
if sys.argv[2] == "F":
    matrix = numpy.asfortranarray(matrix)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, float(matrix[1, 2]))
"""


def write(path: Path, shape: tuple[int, int]) -> None:
    """A piece at a time, because a child's peak memory starts from its parent's."""
    piece = np.random.default_rng(0).standard_normal(1 << 20).astype(np.float16).tobytes()
    size = 2 * shape[0] * shape[1]
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f2", "fortran_order": False, "shape": shape})
        file.writelines(piece[: size - done] for done in range(0, size, len(piece)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the bench_load program")
    parser.add_argument("--rounds", type=int, default=12, help="timings of each; the median counts")
    arguments = parser.parse_args()
    program = arguments.program
    print(f"NumPy {np.__version__}; row-major float16 files; median of {arguments.rounds}")
    shuffler = random.Random(0)
    for shape in (16384, 32768), (23171, 23173), (684785, 784):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "matrix.npy"
            write(path, shape)
            commands = {
                "NumPy": [sys.executable, "-c", NUMPY, str(path), "C"],
                "NumPy F": [sys.executable, "-c", NUMPY, str(path), "F"],
                "RowMajor": [program, str(path), "C"],
                "ColMajor": [program, str(path), "F"],
            }
            # What fresh memory costs depends on what ran before, so the order changes.
            rounds = [
                {name: subprocess.check_output(commands[name]).split() for name in order}
                for order in (shuffler.sample(list(commands), len(commands)) for _ in range(arguments.rounds))
            ]
        if len({float(result[2]) for results in rounds for result in results.values()}) != 1:
            sys.exit("the values differ")
        seconds = {name: statistics.median(float(results[name][0]) for results in rounds) for name in commands}
        for name, time in seconds.items():
            peak = int(rounds[0][name][1]) // 1024
            speed = seconds["NumPy F" if name in ("ColMajor", "NumPy F") else "NumPy"] / time
            print(f"{shape!s:16} {name:9} {time:.3f} s  {speed:.2f} times NumPy's speed in that order  peak {peak} MiB")


if __name__ == "__main__":
    main()
