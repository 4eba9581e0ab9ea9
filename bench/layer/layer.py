#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Times attention, row operations and convolutions beside PyTorch's or a copy, in turns, after checking each result."""

import argparse
import ctypes
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

Run = Callable[[], object]
# An image's side, its channels, the outputs, a filter's side, and the stride.
Filters = tuple[int, int, int, int, int]
ROUNDS, SECONDS_PER_ROUND = 3, 0.004
ATTENTION_BOUND, ROW_BOUND = 5e-4, 1e-3
CHECKED_QUERIES = 64
# The GPU waits so long for each run that is queued ahead, and the queue holds that many runs.
HEAD_START_CLOCKS, MOST_QUEUED = 150_000, 40


@dataclass
class Case:
    ours: Run
    peers: list[Run]
    error: Callable[[], float]
    bound: float
    # One run's work, in the unit of the table.
    work: float
    unit: str
    # Whether a run may be shorter than a call from Python, whose time is then kept out.
    queued: bool = False


def random(*shape: int) -> torch.Tensor:
    return torch.randn(shape, dtype=torch.float16, device="cuda")


def call(function: Callable[..., object], *arguments: torch.Tensor | int) -> Run:
    words = [ctypes.c_int64(x.data_ptr() if isinstance(x, torch.Tensor) else x) for x in arguments]
    # The tensors must live as long as their addresses.
    return lambda: (function(*words), arguments)


def relative_error(actual: torch.Tensor, expected: torch.Tensor) -> float:
    return float((actual.double() - expected).norm() / expected.norm())


def copy_of(moved_bytes: int) -> Run:
    source = random(moved_bytes // 4)
    return partial(torch.empty_like(source).copy_, source)


def beside_copy(ours: Run, error: Callable[[], float], moved_bytes: int) -> Case:
    return Case(ours, [copy_of(moved_bytes)], error, ROW_BOUND, 1e-9 * moved_bytes, "GB/s", queued=True)


def attention(half: ctypes.CDLL, batch: int, heads: int, tokens: int, size: int, causal: bool, decode: bool) -> Case:
    key_heads, queries = (heads // 4, 1) if decode else (heads, tokens)
    q, k, v = random(batch, heads, queries, size), *(random(batch, key_heads, tokens, size) for _ in "kv")
    out = torch.empty_like(q)
    ours = call(half.attention, out, q, k, v, batch, heads, key_heads, queries, tokens, size, causal)

    def error() -> float:
        scores = q[-1, -1, -CHECKED_QUERIES:].double() @ k[-1, -1].double().T / size**0.5
        if causal:
            scores += torch.full_like(scores, -torch.inf).triu(tokens - len(scores) + 1)
        return relative_error(out[-1, -1, -CHECKED_QUERIES:], scores.softmax(-1) @ v[-1, -1].double())

    def peer(backend: SDPBackend) -> None:
        with sdpa_kernel(backend):
            functional.scaled_dot_product_attention(q, k, v, is_causal=causal)

    if decode:
        return Case(ours, [copy_of(2 * k.nbytes)], error, ATTENTION_BOUND, 2e-9 * k.nbytes, "GB/s")
    peers: list[Run] = [partial(peer, backend) for backend in (SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION)]
    return Case(ours, peers, error, ATTENTION_BOUND, (2e-12 if causal else 4e-12) * q.numel() * tokens, "TFLOP/s")


def row_operation(half: ctypes.CDLL, name: str, length: int) -> Case:
    rows = 2**27 // length
    x, gain, bias, out = random(rows, length), random(length), random(length), random(rows, length)
    indices = torch.randperm(rows, device="cuda")
    last = x[-1].double()
    operands, expected = {
        "rmsNorm": ([gain], functional.rms_norm(last, (length,), gain.double(), 1e-5)),
        "layerNorm": ([gain, bias], functional.layer_norm(last, (length,), gain.double(), bias.double())),
        "softmax": ([bias], (x[-1] + bias).double().softmax(0)),
        "take": ([indices], x[indices[-1]].double()),
    }[name]
    ours = call(getattr(half, name), out, x, *operands, rows, length)
    error = partial(relative_error, out[-1], expected)
    return Case(ours, [copy_of(2 * x.nbytes)], error, ROW_BOUND, 2e-9 * x.nbytes, "GB/s")


def strided(half: ctypes.CDLL, length: int, inner: int, layer_norm: bool) -> Case:
    x, out = (random(2**27 // (length * inner), length, inner) for _ in range(2))
    last = x[-1, :, -1].double()
    expected = functional.layer_norm(last, (length,)) if layer_norm else last.softmax(0)
    error = partial(relative_error, out[-1, :, -1], expected)
    ours = call(half.strided, out, x, *x.shape, layer_norm)
    return Case(ours, [copy_of(2 * x.nbytes)], error, ROW_BOUND, 2e-9 * x.nbytes, "GB/s")


def sliced_einsum(half: ctypes.CDLL, keys: int, heads: int = 256, capacity: int = 4096, size: int = 128) -> Case:
    """The peer is the same product on a cache that holds nothing else."""
    q, cache, out = random(heads, 4, size), random(heads, capacity, size), random(heads, 4, keys)
    whole = cache[:, :keys].contiguous()
    ours = call(half.scores, out, q, cache, heads, 4, keys, capacity, size)
    peer = call(half.scores, out, q, whole, heads, 4, keys, keys, size)
    error = partial(relative_error, out[-1], q[-1].double() @ whole[-1].double().T)
    return Case(ours, [peer], error, ROW_BOUND, 1e-9 * whole.nbytes, "GB/s")


def top(half: ctypes.CDLL, rows: int, length: int = 128256, k: int = 50) -> Case:
    x, out = random(rows, length), random(rows, k)
    error = partial(relative_error, out, x.topk(k).values.double())
    return Case(call(half.topK, out, x, rows, length, k), [partial(x.topk, k)], error, 0, 1e-9 * x.nbytes, "GB/s")


def convolution(half: ctypes.CDLL, images: int, filters: Filters, fused: bool = False, groups: int = 1) -> Case:
    side, channels, outputs, size, stride = filters
    reduced = (side - 1) // stride + 1
    x, w = random(images, side, side, channels), random(outputs, size, size, channels // groups)
    bias, (out, residual) = random(outputs), (random(images, reduced, reduced, outputs) for _ in range(2))
    ours = call(half.conv2d, out, x, w, bias if fused else 0, residual, images, *filters, groups)

    def peer(x: torch.Tensor, w: torch.Tensor, bias: torch.Tensor, residual: torch.Tensor) -> torch.Tensor:
        y = functional.conv2d(x, w, bias if fused else None, stride, size // 2, groups=groups)
        return y.add_(residual).relu_() if fused else y

    # PyTorch's order of axes, with the channels still last in memory.
    x, w, residual, out = (t.permute(0, 3, 1, 2) for t in (x, w, residual, out))
    expected = peer(x[-1:].double(), w.double(), bias.double(), residual[-1:].double())
    error = partial(relative_error, out[-1:], expected)
    if groups > 1:
        return beside_copy(ours, error, x.nbytes + out.nbytes)
    operations = 2e-12 * out.numel() * size * size * channels
    return Case(ours, [partial(peer, x, w, bias, residual)], error, ROW_BOUND, operations, "TFLOP/s", queued=True)


def pooling(half: ctypes.CDLL, images: int, side: int, channels: int, size: int, stride: int, mean: bool) -> Case:
    x = random(images, side, side, channels)
    last = x[-1].permute(2, 0, 1).double()
    expected = (functional.avg_pool2d if mean else functional.max_pool2d)(last, size, stride, (size - 1) // 2)
    out = random(images, *expected.shape[1:], channels)
    ours = call(half.pool, out, x, images, side, channels, size, stride, mean)
    return beside_copy(ours, partial(relative_error, out[-1].permute(2, 0, 1), expected), x.nbytes + out.nbytes)


def resnet_filters() -> Iterator[Filters]:
    yield from ((224, 3, 64, 7, 2), (56, 64, 64, 1, 1))
    for side, width in ((56, 64), (28, 128), (14, 256), (7, 512)):
        yield from ((side, width, width, 3, 1), (side, width, 4 * width, 1, 1), (side, 4 * width, width, 1, 1))
        if width > 64:
            yield from ((2 * side, width, width, 3, 2), (2 * side, 2 * width, 4 * width, 1, 2))
            yield 2 * side, 2 * width, width, 1, 1


def cases(half: ctypes.CDLL) -> Iterator[tuple[str, str, Callable[[], Case]]]:
    for group, sizes, lengths in (("long", (64, 128, 256), (1024, 4096, 16384)), ("odd", (40, 80, 96), (197, 1500))):
        for size in sizes:
            for tokens in lengths:
                for causal in (False, True):
                    make = partial(attention, half, 16384 // tokens, 2048 // size, tokens, size, causal, False)
                    yield f"{group} {size}", f"{tokens}{' causal' * causal}", make
    for batch, tokens in ((1, 32768), (4, 16384), (16, 3000), (64, 2048)):
        yield "decode", f"{batch} x {tokens}", partial(attention, half, batch, 32, tokens, 128, False, True)
    for name in ("rmsNorm", "layerNorm", "softmax", "take"):
        for length in (1024, 4096, 5120):
            yield name, str(length), partial(row_operation, half, name, length)
        for length in (16, 64, 100, 200):
            yield f"short {name}", str(length), partial(row_operation, half, name, length)
    for name in ("softmax", "layerNorm"):
        for length, inner in ((5, 100000), (100, 4096), (512, 1024), (4096, 4096), (200, 49)):
            yield f"strided {name}", f"{length} x {inner}", partial(strided, half, length, inner, name == "layerNorm")
    for keys in (3000, 3001):
        yield "sliced einsum", str(keys), partial(sliced_einsum, half, keys)
    for rows in (1, 16, 256):
        yield "topK", str(rows), partial(top, half, rows)
    for images in (32, 128):
        for filters in resnet_filters():
            for group, fused in (("conv2d", False), ("fused conv2d", True)):
                yield group, f"{images} x {filters}", partial(convolution, half, images, filters, fused)
    # Depthwise layers of MobileNetV2 and at other sizes, and pooling as in ResNet, VGG and Inception.
    mobile = (112, 32, 1), (112, 96, 2), (56, 144, 1), (28, 192, 2), (14, 576, 1), (7, 960, 1)
    for side, channels, stride in (*mobile, (75, 72, 2), (64, 128, 1), (16, 512, 1)):
        filters = side, channels, channels, 3, stride
        yield "depthwise", f"256 x {filters}", partial(convolution, half, 256, filters, groups=channels)
    for window in ((112, 64, 3, 2), (56, 256, 2, 2), (35, 288, 3, 1)):
        for name in ("maximum", "mean"):
            yield "pooling", f"{name} 128 x {window}", partial(pooling, half, 128, *window, name == "mean")


def seconds(run: Run, repeats: int, queued: bool = False) -> float:
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    if queued:
        repeats = min(repeats, MOST_QUEUED)
        torch.cuda._sleep(HEAD_START_CLOCKS * repeats)
    run()
    start.record()
    for _ in range(repeats):
        run()
    stop.record()
    stop.synchronize()
    return float(start.elapsed_time(stop)) * 1e-3 / repeats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libbench_layer.so")
    parser.add_argument("--filter", default="", help="run the cases whose 'group/name' matches this pattern")
    arguments = parser.parse_args()
    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    torch.backends.cudnn.benchmark = True
    ratios = defaultdict(list)
    for group, name, make in cases(ctypes.CDLL(arguments.library)):
        if not re.search(arguments.filter, f"{group}/{name}"):
            continue
        case = make()
        repeats = 1 + int(SECONDS_PER_ROUND / seconds(case.ours, 1))
        if not (error := case.error()) <= case.bound:
            raise SystemExit(f"{group}/{name} is WRONG: error {error:.3g}, allowed {case.bound:.3g}")
        rounds = [[seconds(run, repeats, case.queued) for run in (case.ours, *case.peers)] for _ in range(ROUNDS)]
        ours, *peers = (statistics.median(times) for times in zip(*rounds, strict=True))
        ratios[group].append(min(peers) / ours)
        print(f"{group:18} {name:30} {case.work / ours:7.1f} {case.unit:8} {min(peers) / ours:5.2f} x the peer")
    for group, values in ratios.items():
        print(f"geometric mean, {group}: {statistics.geometric_mean(values):.3f}")


if __name__ == "__main__":
    main()
