# SPDX-License-Identifier: MPL-2.0
"""Checks half_llama, on the CPU and on a GPU if there is one, against NumPy in float64.

Usage: check.py PROGRAM
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
try:
    import numpy as np
    import reference
    from safetensors.numpy import save_file
except ImportError as error:
    print(f"skipped: {error}")
    sys.exit(77)

RANDOM = np.random.default_rng(19)
PLAIN = {
    "model_type": "llama",
    "vocab_size": 301,
    "hidden_size": 48,
    "intermediate_size": 77,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 2200,
}
LLAMA3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
GROUPED = PLAIN | {"num_key_value_heads": 2, "head_dim": 64, "rms_norm_eps": 1e-2}


def save(root, config, weights, shards=1):
    folder = Path(tempfile.mkdtemp(dir=root))
    (folder / "config.json").write_text(json.dumps(config))
    files = {name: f"model-{i % shards}.safetensors" for i, name in enumerate(weights)}
    for file in set(files.values()):
        save_file({name: weights[name] for name in weights if files[name] == file}, folder / file)
    if shards > 1:
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    return folder


def run(folder, prompts, *flags):
    tokens = [word for prompt in prompts for word in ("--tokens", ",".join(map(str, prompt)))]
    command = [sys.argv[1], "--model", folder, "--logits", folder / "logits.npy", *tokens, *map(str, flags)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def generate(folder, prompts, *flags):
    done = run(folder, prompts, *flags)
    assert done.returncode == 0, done.stderr
    return np.array([line.split(",") for line in done.stdout.splitlines()], int), np.load(folder / "logits.npy")


def check_logits(root):
    count = 6
    for config, dtype, shards, lengths in [
        (PLAIN | {"rope_scaling": None}, np.float16, 1, [2100]),
        (PLAIN | {"rope_scaling": {"type": "linear", "factor": 3}, "num_key_value_heads": 1}, np.float32, 1, [1, 40]),
        (GROUPED | {"rope_theta": 500.0, "rope_scaling": LLAMA3}, np.float16, 3, [5, 5, 170, 1, 33, 33]),
        (GROUPED | {"rope_parameters": LLAMA3 | {"rope_theta": 500}, "tie_word_embeddings": True}, np.float32, 2, [90]),
    ]:
        weights = reference.make_weights(RANDOM, config, dtype)
        folder = save(root, config, weights, shards)
        prompts = [list(RANDOM.integers(config["vocab_size"], size=length)) for length in lengths]
        for flags in ([], ["--cpu"], ["--reproducible"]):
            tokens, logits = generate(folder, prompts, "--count", count, *flags)
            assert logits.dtype == np.float32 and logits.shape == (len(prompts), count, config["vocab_size"])
            assert (tokens == logits.argmax(-1)).all()
            for prompt, added, actual in zip(prompts, tokens, logits, strict=True):
                expected = reference.logits(config, weights, [*prompt, *added[:-1]])[-count:]
                error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
                print(len(prompt), *flags, f"error {error:.2g}")
                # One rounding is 2e-4. Each layer has seven, and as many for weights of float32.
                assert error < 2 * 2e-4 * np.sqrt(14 * config["num_hidden_layers"])


def check_reproducible(root):
    config = GROUPED | {"rope_theta": 500.0, "rope_scaling": LLAMA3}
    folder = save(root, config, reference.make_weights(RANDOM, config, np.float16))
    prompts = [list(RANDOM.integers(config["vocab_size"], size=size)) for size in (2060, *range(1, 300, 10), 1020)]
    flags = ("--count", 7, "--reproducible")
    tokens, logits = generate(folder, prompts, *flags)
    assert generate(folder, prompts, *flags, "--cpu")[1].tobytes() == logits.tobytes()
    for i in (0, 1, 17, 31):
        assert generate(folder, [prompts[i]], *flags)[1].tobytes() == logits[i].tobytes()
        # What was decoded a token at a time is now read as a prompt.
        again = generate(folder, [[*prompts[i], *tokens[i, :-1]]], *flags)[1]
        assert again[0, 0].tobytes() == logits[i, -1].tobytes()


def check_sampling(root):
    folder, prompts = save(root, PLAIN, reference.make_weights(RANDOM, PLAIN, np.float16)), [[7, 8]] * 1000
    for temperature, k in [(0.25, 4), (0.5, 0)]:
        tokens, logits = generate(folder, prompts, "--count", 1, "--temperature", temperature, "--top-k", k)
        shares = np.exp(logits[0, 0].astype(np.float64) / temperature)
        shares[np.argsort(-shares)[k or len(shares) :]] = 0
        expected, counts = shares / shares.sum() * len(prompts), np.bincount(tokens[:, 0], minlength=len(shares))
        assert not counts[shares == 0].any() and (abs(counts - expected) < 4 * np.sqrt(expected) + 3).all()
    first, again, other = (generate(folder, [[1]], "--temperature", 1, "--seed", seed)[0] for seed in (5, 5, 6))
    assert (first == again).all() and (first != other).any()


def check_errors(root):
    weights = reference.make_weights(RANDOM, PLAIN, np.float32)
    gain = "model.norm.weight"
    cases = [
        ("quantization_config is not implemented", {"quantization_config": {"bits": 4}}, {}, [1]),
        ('rope_type = "yarn" is not', {"rope_parameters": {"rope_type": "yarn"}}, {}, [1]),
        ("factor is missing", {"rope_scaling": {"type": "linear"}}, {}, [1]),
        ("partial_rotary_factor = 0.5", {"partial_rotary_factor": 0.5}, {}, [1]),
        ("attention_bias = true", {"attention_bias": True}, {}, [1]),
        ('model_type = "gemma"', {"model_type": "gemma"}, {}, [1]),
        ("hidden_size = 1.5 must be a whole", {"hidden_size": 1.5}, {}, [1]),
        ("multiple of num_key_value_heads", {"num_key_value_heads": 3}, {}, [1]),
        ("head_dim is 7", {"head_dim": 7}, {}, [1]),
        ("is [77, 48], but config.json needs [78, 48]", {"intermediate_size": 78}, {}, [1]),
        ("no tensor 'model.layers.2.", {"num_hidden_layers": 3}, {}, [1]),
        (gain, {}, {gain: weights[gain] * 1e6}, [1]),
        ("logits are not finite", {}, {gain: weights[gain] * np.nan}, [1]),
        ("token 301 is outside", {}, {}, [301]),
        ("token -1 is outside", {}, {}, [2, -1]),
        ("at least one number", {}, {}, []),
        ("max_position_embeddings of 2200", {}, {}, [1] * 40000),
    ]
    for cause, settings, changed, prompt in cases:
        folder = save(root, PLAIN | settings, weights | changed)
        done = run(folder, [prompt])
        assert done.returncode == 1 and cause in done.stderr and not done.stdout, (cause, done.stderr)
        assert not (folder / "logits.npy").exists()
    assert "config.json: No such file" in run(root, [[1]]).stderr


with tempfile.TemporaryDirectory() as name:
    for check in (check_logits, check_reproducible, check_sampling, check_errors):
        check(Path(name))
