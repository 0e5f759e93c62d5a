"""One row of floats as bytes, four to a word. `inliers` is 1 for the channels that count, and 0 for the others."""

import numpy as np

from endorsum.bart.cpu.jit import routine
from endorsum.bart.cpu.rows import ONE, extremes
from endorsum.bart.cpu.tiles import HAS_VNNI

# Without VNNI, pairs of products are summed in 16 bits, which inputs of eight bits would overflow.
TOP_LEVEL = 255 if HAS_VNNI else 127
SMALLEST_STEP = np.float32(1e-12)


@routine
def quantize_inputs(values: np.ndarray, inliers: np.ndarray, words: np.ndarray) -> tuple[np.float32, np.float32]:
    """As levels from 0 to TOP_LEVEL. Returns the size of a step, and the value of level 0."""
    (low, high), levels = extremes(values, inliers), words.view(np.uint8)
    step = (high - low) / np.float32(TOP_LEVEL - 1) + SMALLEST_STEP
    offset, inverse = np.floor(low / step), ONE / step  # a whole number of steps, so that zero stays exact
    for channel in range(len(values)):
        levels[channel] = np.int32(np.rint(values[channel] * inliers[channel] * inverse - offset))
    return step, offset * step


@routine
def quantize_weights(values: np.ndarray, inliers: np.ndarray, words: np.ndarray) -> tuple[np.float32, np.float32]:
    """As levels from -127 to 127. Returns the size of a step, and the sum of the rounded weights."""
    (low, high), own, total = extremes(values, inliers), np.zeros(len(words), np.int32), np.float32(0)
    step, levels = max(high, -low) / np.float32(127) + SMALLEST_STEP, own.view(np.int8)
    for channel in range(len(values)):
        level = np.rint(values[channel] * inliers[channel] / step)
        levels[channel], total = np.int32(level), total + level
    for place in range(len(words)):
        words[place] = own[place]
    return step, total * step
