"""Loops over one row of floats, in forms that the compiler turns into vector code."""

from math import factorial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from endorsum.bart.cpu.jit import routine

ONE, LOG2_E = np.float32(1), np.float32(np.log2(np.e))
LOWEST_POWER = np.float32(-60)  # keeps clear of denormal numbers, which are slow
POWER_SERIES = tuple(np.float32(np.log(2) ** power / factorial(power)) for power in range(7, -1, -1))
# The normal distribution's tail, within 1e-7: Abramowitz and Stegun, 26.2.17.
TAIL_SCALE = np.float32(0.2316419)
TAIL_SERIES = tuple(
    np.float32(each / np.sqrt(2 * np.pi))
    for each in (1.330274429, -1.821255978, 1.781477937, -0.356563782, 0.31938153, 0)
)


@intrinsic
def larger(_: Any, one: Any, other: Any) -> Any:
    """Numba's own `max` minds NaN, and so keeps a loop from being vectorized."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType()] * 2)
        maximum = cgutils.get_or_insert_function(builder.module, kind, "llvm.maxnum.f32")
        return builder.call(maximum, values, fastmath=("nnan", "nsz"))

    return numba.float32(numba.float32, numba.float32), generate


@routine
def polynomial(factors: tuple[np.float32, ...], value: np.float32) -> np.float32:
    total = np.float32(0)
    for place in range(len(factors)):
        total = total * value + factors[place]
    return total


@routine
def exp(value: np.float32) -> np.float32:
    """For a value up to 0. The C library's would be one call for each."""
    exponent = larger(value * LOG2_E, LOWEST_POWER)
    whole = np.rint(exponent)
    return polynomial(POWER_SERIES, exponent - whole) * np.int32((np.int32(whole) + 127) << 23).view(np.float32)


@routine
def highest(values: np.ndarray) -> np.float32:
    high = values[0]
    for place in range(len(values)):
        high = larger(high, values[place])
    return high


@routine
def exponentiate(scores: np.ndarray, scale: np.float32) -> np.float32:
    """The numerators of softmax(scale * scores), in place. Returns their sum."""
    high, total = highest(scores), np.float32(0)
    for place in range(len(scores)):
        scores[place] = exp((scores[place] - high) * scale)
        total += scores[place]
    return total


@routine
def log_sum_exp(scores: np.ndarray) -> np.float32:
    high, total = highest(scores), np.float32(0)
    for place in range(len(scores)):
        total += exp(scores[place] - high)
    return high + np.log(total)


@routine
def extremes(values: np.ndarray, kept: np.ndarray) -> tuple[np.float32, np.float32]:
    """Of values * kept, and of zero."""
    below = above = np.float32(0)
    for place in range(len(values)):
        value = values[place] * kept[place]
        below, above = larger(below, -value), larger(above, value)
    return -below, above


@routine
def gelu(value: np.float32) -> np.float32:
    size = abs(value)
    tail = exp(np.float32(-0.5) * size * size) * polynomial(TAIL_SERIES, ONE / (ONE + TAIL_SCALE * size))
    return larger(value, np.float32(0)) - size * tail
