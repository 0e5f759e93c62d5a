"""Linear layers for inference on x86 CPUs: weights packed once, and one kernel from inputs to activated outputs."""

from collections.abc import Callable

import numpy as np
import torch
from numba import prange
from torch import Tensor, nn
from torch.nn.functional import pad

from endorsum.bart.cpu.jit import array_of, kernel, routine
from endorsum.bart.cpu.quantizing import quantize_inputs, quantize_weights
from endorsum.bart.cpu.rows import gelu
from endorsum.bart.cpu.tiles import HEIGHT, PANEL, WIDTH, byte_tile, float_tile

# BART has a few input channels up to 500 times the size of the rest. They stay in fp32.
OUTLIER_CHANNELS = 16
# These rows stay in the cache while the weights pass by.
ROWS_AT_ONCE = 16 * HEIGHT


def padded(rows: Tensor) -> Tensor:
    """Up to a whole number of tiles."""
    return pad(rows, (0, 0) * (rows.dim() - 1) + (0, -len(rows) % WIDTH))


def panels_of(weight: Tensor) -> Tensor:
    """[outputs, depth] -> [panels, depth, PANEL]."""
    return padded(weight).unflatten(0, (-1, PANEL)).mT.contiguous()


class PackedLinear(nn.Module):
    """With `activates`, GELU follows while the outputs are in the cache."""

    activates = False

    def __init__(self, linear: nn.Linear, product: Callable[..., None], *weights: Tensor) -> None:
        super().__init__()
        self.width, self.product, self.weights = linear.out_features, product, list(map(array_of, weights))

    def forward(self, inputs: Tensor) -> Tensor:
        outputs = inputs.new_empty(len(inputs), self.width + -self.width % WIDTH)
        self.product(inputs.contiguous(), *self.weights, self.activates, outputs)
        return outputs[:, : self.width]


def float_linear(linear: nn.Linear) -> PackedLinear:
    """fp32 arithmetic. Weights that fit fp16 exactly, as bart-large-cnn's do, are stored so: half as much to read."""
    half = linear.weight.half()
    weight = half if torch.equal(half.float(), linear.weight) else linear.weight
    return PackedLinear(linear, float_kernel, panels_of(weight), padded(linear.bias))


def int8_linear(linear: nn.Linear, channel_peaks: Tensor) -> PackedLinear:
    """Weights are scaled per output and inputs per row, so no row's result depends on its batch."""
    outliers = channel_peaks.topk(min(OUTLIER_CHANNELS, len(channel_peaks) // 2)).indices
    inliers, bias = torch.ones_like(channel_peaks).index_fill_(0, outliers, 0), padded(linear.bias)
    panels = torch.zeros(len(bias) // PANEL, -(-len(inliers) // 4), PANEL, dtype=torch.int)
    scales, sums = torch.zeros(2, len(bias))
    pack_kernel(linear.weight.contiguous(), inliers, panels, scales, sums)
    exact = panels_of(torch.column_stack([padded(linear.weight[:, outliers]), sums, bias]))
    return PackedLinear(linear, int8_kernel, inliers, outliers, panels, scales, exact)


@kernel
def pack_kernel(
    weight: np.ndarray, inliers: np.ndarray, panels: np.ndarray, scales: np.ndarray, sums: np.ndarray
) -> None:
    for row in prange(len(weight)):
        panel, lane = divmod(np.int64(row), PANEL)
        scales[row], sums[row] = quantize_weights(weight[row], inliers, panels[panel, :, lane])


@kernel
def float_kernel(
    inputs: np.ndarray, panels: np.ndarray, bias: np.ndarray, activates: bool, outputs: np.ndarray
) -> None:
    for task in prange(count_tasks(outputs)):
        first, after, column = place_of(task, outputs)
        for row in range(first, after, HEIGHT):
            float_tile(inputs, panels, bias, outputs, row, column)
            if activates:
                activate_tile(outputs, row, column)


@kernel
def int8_kernel(
    inputs: np.ndarray,
    inliers: np.ndarray,
    outliers: np.ndarray,
    panels: np.ndarray,
    scales: np.ndarray,
    exact_panels: np.ndarray,
    activates: bool,
    outputs: np.ndarray,
) -> None:
    """`exact` holds a row's outliers, the value of its level 0, and 1 for the bias."""
    levels = np.empty((len(inputs), panels.shape[1] + 16), np.int32)  # 16 more keep the rows in different cache sets
    steps, exact = np.empty(len(inputs), np.float32), np.empty((len(inputs), len(outliers) + 2), np.float32)
    for row in prange(len(inputs)):
        steps[row], exact[row, -2] = quantize_inputs(inputs[row], inliers, levels[row])
        for place, channel in enumerate(outliers):
            exact[row, place] = inputs[row, channel]
        exact[row, -1] = 1
    for task in prange(count_tasks(outputs)):
        first, after, column = place_of(task, outputs)
        for row in range(first, after, HEIGHT):
            byte_tile(levels, panels, steps, scales, outputs, row, column)
            float_tile(exact, exact_panels, outputs, outputs, row, column)
            if activates:
                activate_tile(outputs, row, column)


@routine
def count_tasks(outputs: np.ndarray) -> int:
    return -(-len(outputs) // ROWS_AT_ONCE) * (outputs.shape[1] // WIDTH)


@routine
def place_of(task: int, outputs: np.ndarray) -> tuple[int, int, int]:
    """A task's first row, the row after its last, and its first column. The blocks of rows are of even size."""
    block, column = divmod(np.int64(task), outputs.shape[1] // WIDTH)
    size = HEIGHT * -(-len(outputs) // (HEIGHT * -(-len(outputs) // ROWS_AT_ONCE)))
    return block * size, min(len(outputs), (block + 1) * size), column * WIDTH


@routine
def activate_tile(outputs: np.ndarray, first: int, column: int) -> None:
    for row in range(first, min(first + HEIGHT, len(outputs))):
        values = outputs[row, column:]
        for place in range(WIDTH):
            values[place] = gelu(values[place])
