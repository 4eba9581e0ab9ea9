# SPDX-License-Identifier: MPL-2.0
"""A Llama with random weights, and its forward pass in float64, with no cache."""

import numpy as np


def head_size(config):
    return config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]


def make_weights(random, config, dtype):
    width, hidden, vocabulary = config["hidden_size"], config["intermediate_size"], config["vocab_size"]
    queries = config["num_attention_heads"] * head_size(config)
    keys = config.get("num_key_value_heads", config["num_attention_heads"]) * head_size(config)
    layer = {
        "input_layernorm": (width,),
        "post_attention_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (hidden, width),
        "mlp.up_proj": (hidden, width),
        "mlp.down_proj": (width, hidden),
    }
    shapes = {"model.embed_tokens": (vocabulary, width), "model.norm": (width,)}
    if not config.get("tie_word_embeddings"):
        shapes["lm_head"] = (vocabulary, width)
    for i in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{i}.{name}": shape for name, shape in layer.items()}
    return {
        f"{name}.weight": (random.normal(size=shape) / np.sqrt(shape[-1]) + (len(shape) == 1)).astype(dtype)
        for name, shape in shapes.items()
    }


def frequencies(config):
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    size, kind = head_size(config), rope.get("rope_type", rope.get("type"))
    plain = rope.get("rope_theta", config.get("rope_theta", 1e4)) ** (-np.arange(0, size, 2) / size)
    if kind == "llama3":
        turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
        return plain * np.interp(turns, [rope["low_freq_factor"], rope["high_freq_factor"]], [1 / rope["factor"], 1])
    return plain / rope.get("factor", 1)


def logits(config, weights, tokens):
    """For what follows each token."""
    size, count = head_size(config), len(tokens)
    turns = np.exp(1j * np.outer(np.arange(count), frequencies(config)))

    def weight(name):
        return weights[f"{name}.weight"].astype(np.float64)

    def norm(name, x):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + config.get("rms_norm_eps", 1e-6)) * weight(name)

    def heads(name, x):
        y = (x @ weight(name).T).reshape(count, -1, size).swapaxes(0, 1)
        return y.repeat(config["num_attention_heads"] // len(y), 0)

    def turned(x):
        return (x[..., : size // 2] + 1j * x[..., size // 2 :]) * turns

    x = weight("model.embed_tokens")[tokens]
    for i in range(config["num_hidden_layers"]):
        layer = f"model.layers.{i}."
        normal = norm(layer + "input_layernorm", x)
        q, k, v = (heads(f"{layer}self_attn.{part}_proj", normal) for part in "qkv")
        shares = np.tril(np.exp((turned(q) @ turned(k).conj().swapaxes(1, 2)).real / np.sqrt(size)))
        attended = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
        x = x + attended @ weight(layer + "self_attn.o_proj").T
        normal = norm(layer + "post_attention_layernorm", x)
        gate, up = (normal @ weight(f"{layer}mlp.{part}_proj").T for part in ("gate", "up"))
        x = x + gate / (1 + np.exp(-gate)) * up @ weight(layer + "mlp.down_proj").T
    return norm("model.norm", x) @ weight("model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head").T
