#!/usr/bin/env python3
# SPDX-License-Identifier: MPL-2.0
"""Prints Half/src/Math/Coefficients.h: near-minimax polynomials and rational functions.

Usage: scripts/generate/coefficients.py | clang-format --assume-filename=a.h > Half/src/Math/Coefficients.h
Needs numpy.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Fit:
    """A function of t on [low, high] that is 1 at t = 0, and the degrees of its approximation."""

    name: str
    meaning: str
    function: Callable[[float], float]
    low: float
    high: float
    numerator: int
    denominator: int = 0


def even(function: Callable[[float], float]) -> Callable[[float], float]:
    """An even function of x as a function of t = x^2."""
    return lambda t: function(math.sqrt(t))


def odd(function: Callable[[float], float]) -> Callable[[float], float]:
    """For an odd function f, f(x) / x as a function of t = x^2."""
    return even(lambda x: function(x) / x)


FITS = [
    Fit("expm1", "(e^t - 1) / t", lambda t: math.expm1(t) / t, -0.35, 0.35, 5),
    Fit("atanh", "atanh(x) / x, t = x^2", odd(math.atanh), 0, 0.0296, 3),
    Fit("sin", "sin(x) / x, t = x^2", odd(math.sin), 0, 0.64, 3),
    Fit("cos", "cos(x), t = x^2", even(math.cos), 0, 0.64, 3),
    Fit("atan", "atan(x) / x, t = x^2", odd(math.atan), 0, 1, 8),
    Fit("tanh", "tanh(x) / x, t = x^2", odd(math.tanh), 0, 20.4, 3, 3),
    Fit(
        "erf",
        "erf(x) / x * sqrt(pi) / 2, t = x^2",
        odd(lambda x: math.erf(x) * math.sqrt(math.pi) / 2),
        0,
        6.9,
        4,
        4,
    ),
    Fit("erfc", "erfc(t) e^(t^2)", lambda t: math.erfc(t) * math.exp(t * t), 0, 4, 3, 4),
]


def solve(fit: Fit) -> tuple[Array, Array, float]:
    """Lawson's reweighted least squares on P - f Q, with P(0) = Q(0) = 1. Returns P, Q and the relative error."""
    nodes = np.cos(np.pi * (np.arange(2000) + 0.5) / 2000)
    t = (fit.low + fit.high) / 2 + (fit.high - fit.low) / 2 * nodes
    f = np.array([fit.function(x) for x in t])
    above = np.vander(t, fit.numerator + 1, increasing=True)[:, 1:]
    below = np.vander(t, fit.denominator + 1, increasing=True)[:, 1:]
    system = np.hstack([above, -f[:, None] * below])
    weights = np.ones_like(t)
    q = np.ones_like(t)
    for _ in range(200):
        scale = np.sqrt(weights) / (f * q)
        solution = np.linalg.lstsq(system * scale[:, None], (f - 1) * scale, rcond=None)[0]
        top, bottom = solution[: fit.numerator], solution[fit.numerator :]
        q = 1 + below @ bottom
        error = np.abs((1 + above @ top) / (q * f) - 1)
        weights = weights * error / (weights * error).sum()
    return top.astype(np.float64), bottom.astype(np.float64), float(error.max())


def function_text(name: str, coefficients: Array) -> str:
    literals = ", ".join(float(np.float32(c)).hex().replace("0000000p", "p") + "F" for c in coefficients)
    return f"template <class V>\nHALF_MATH V {name}(V t) {{\n  return horner(t, 1.0F, {literals});\n}}"


def main() -> None:
    print("// SPDX-License-Identifier: MPL-2.0")
    print("// Near-minimax approximations. Written by scripts/generate/coefficients.py; do not edit.\n")
    print("#ifndef HALF_MATH_COEFFICIENTS_H\n#define HALF_MATH_COEFFICIENTS_H\n")
    print('#include "Lanes.h"\n\nnamespace Half::HALF_ISA::internal::math {\n')
    for fit in FITS:
        top, bottom, error = solve(fit)
        print(f"// {fit.meaning}, for t in [{fit.low}, {fit.high}]; relative error 2^{math.log2(error):.1f}.")
        if fit.denominator:
            print(function_text(fit.name + "Numerator", top))
            print(function_text(fit.name + "Denominator", bottom))
        else:
            print(function_text(fit.name + "Polynomial", top))
        print()
    print("}  // namespace Half::HALF_ISA::internal::math\n\n#endif  // HALF_MATH_COEFFICIENTS_H")


if __name__ == "__main__":
    main()
