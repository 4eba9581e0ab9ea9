#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Checks that each folder of Half/src includes only those above it in the table of doc/architecture.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "Half" / "src"
# A module header stands for the last folder that it brings.
MODULES = {"Scalar": "Text", "Bulk": "Cpu", "Core": "Core", "Tensor": "Tensor"}


def folder_of(path):
    return MODULES[path.name] if path.parent == SOURCE.parent else path.relative_to(SOURCE).parts[0]


def main():
    layers = re.findall(r"^\| `(\w+)/` \|", (ROOT / "doc" / "architecture.md").read_text(), re.MULTILINE)
    assert sorted(layers) == sorted(folder.name for folder in SOURCE.iterdir()), f"the table lists {layers}"
    upward = [
        f"{header.relative_to(ROOT)} includes {name}"
        for header in SOURCE.rglob("*.h")
        for name in re.findall(r'^#include "(.+)"', header.read_text(), re.MULTILINE)
        if layers.index(folder_of((header.parent / name).resolve())) > layers.index(folder_of(header))
    ]
    assert not upward, "\n".join(upward)


if __name__ == "__main__":
    main()
