#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Runs half_llama beside transformers on a GPU: its error on a small model, or its speed at the size of Llama 3 8B."""

import argparse
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, LlamaConfig

LLAMA3 = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0, "rope_theta": 5e5}
PROMPT, STEPS, ROUNDS = 2048, 64, 3


def config_of(width: int, layers: int, heads: int, vocabulary: int, context: int) -> LlamaConfig:
    return LlamaConfig(
        hidden_size=width,
        intermediate_size=width * 7 // 2,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        num_key_value_heads=heads // 4,
        vocab_size=vocabulary,
        max_position_embeddings=16 * context,
        rope_parameters=LLAMA3 | {"original_max_position_embeddings": context},
        initializer_range=width**-0.5,
    )


def run(program: Path, folder: str, prompts: list[list[int]], *flags: str) -> subprocess.CompletedProcess[str]:
    tokens = [word for prompt in prompts for word in ("--tokens", ",".join(map(str, prompt)))]
    return subprocess.run([program, "--model", folder, *tokens, *flags], check=True, capture_output=True, text=True)


def compare_errors(program: Path) -> None:
    config = config_of(256, 4, 8, 1000, 64)
    prompt = torch.randint(config.vocab_size, (150,)).tolist()
    for dtype in (torch.float16, torch.bfloat16, torch.float32):
        for shard in ("1GB", "1MB"):
            with tempfile.TemporaryDirectory() as folder:
                AutoModelForCausalLM.from_config(config, dtype=dtype).save_pretrained(folder, max_shard_size=shard)
                exact, theirs = (
                    AutoModelForCausalLM.from_pretrained(folder, dtype=t).cuda() for t in (torch.float64, torch.float16)
                )
                for device, flags in (("GPU", []), ("CPU", ["--cpu"])):
                    added = run(program, folder, [prompt], "--logits", f"{folder}/logits.npy", *flags).stdout.split(",")
                    tokens = torch.tensor([[*prompt, *map(int, added[:-1])]], device="cuda")
                    expected, peer = (model(tokens).logits[:, -len(added) :] for model in (exact, theirs))
                    ours = torch.from_numpy(np.load(f"{folder}/logits.npy")).cuda()
                    error, their_error = ((x - expected).norm() / expected.norm() for x in (ours, peer))
                    print(f"{dtype!s:15} shards of {shard}, {device}: {error:.2e}, {error / their_error:.2f} x theirs")


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(ROUNDS + 1):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def compare_speed(program: Path) -> None:
    config = config_of(4096, 32, 32, 128256, 8192)
    with torch.device("cuda"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.float16)
        tokens, source = torch.randint(config.vocab_size, (1, PROMPT)), torch.empty(2**30, dtype=torch.float32)
    theirs = milliseconds(lambda: model(tokens, logits_to_keep=1))
    streamed = sum(weight.nbytes for weight in model.parameters()) - model.get_input_embeddings().weight.nbytes
    streaming = milliseconds(source.clone) * streamed / (2 * source.nbytes)
    with tempfile.TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        reading = run(program, folder, tokens.tolist() * (ROUNDS + 1), "--count", "1").stderr
        decoding = run(program, folder, [[1]], "--count", str(STEPS + 1)).stderr
    ours = statistics.median(map(float, re.findall(r"read .* in (\S+) ms", reading)[1:]))
    step = float(re.findall(r"decoded .* in (\S+) ms", decoding)[0]) / STEPS
    print(f"a prompt of {PROMPT}: {ours:.1f} ms, {theirs / ours:.2f} x the speed of transformers")
    print(f"a step: {step:.2f} ms, {streaming / step:.2f} of the rate at which a copy would stream the weights")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built half_llama")
    parser.add_argument("measure", choices=["error", "speed"], help="speed needs 16 GB of temporary files")
    flags = parser.parse_args()
    torch.manual_seed(1)
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    with torch.no_grad():
        (compare_errors if flags.measure == "error" else compare_speed)(flags.program.resolve())


if __name__ == "__main__":
    main()
