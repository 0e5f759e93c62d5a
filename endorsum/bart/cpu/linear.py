"""Faster linear layers for inference on x86 CPUs, on FBGEMM's packed matrix products."""

import warnings

import numba
import numpy as np
import torch
from numba import prange
from torch import Tensor, nn

from endorsum.bart.cpu.jit import OPTIONS, kernel

# BART has a few input channels up to 500 times the size of the rest. They stay in fp32.
OUTLIER_CHANNELS = 16
# Inputs get seven bits: AVX2 sums pairs of products in 16 bits, which eight would overflow.
STEPS = 127


def available() -> bool:
    return torch.backends.quantized.engine in ("x86", "fbgemm")


class HalfStoredLinear(nn.Module):
    """fp32 arithmetic on weights stored in 16 bits, which halves what a decoding step reads."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.quantized.linear_prepack_fp16(linear.weight, linear.bias.clone())

    @staticmethod
    def is_lossless(linear: nn.Linear) -> bool:
        """True of models trained in fp16 and published in fp32, as bart-large-cnn is."""
        return torch.equal(linear.weight.half().float(), linear.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(inputs, self.packed)


class Int8Linear(nn.Module):
    """Weights are scaled per output and inputs per row, so no row's result depends on its batch."""

    def __init__(self, linear: nn.Linear, channel_peaks: Tensor) -> None:
        super().__init__()
        self.outliers = channel_peaks.topk(min(OUTLIER_CHANNELS, len(channel_peaks) // 2)).indices
        self.inliers = torch.ones_like(channel_peaks).index_fill_(0, self.outliers, 0)
        weight = linear.weight * self.inliers
        scales = (torch.maximum(weight.amax(1), -weight.amin(1)) / 127).clamp(min=1e-12)
        with warnings.catch_warnings(action="ignore"):  # deprecated, but torch has nothing else as fast on AVX2
            quantized = torch.quantize_per_channel(weight, scales, torch.zeros_like(scales).long(), 0, torch.qint8)
            self.packed = torch.ops.quantized.linear_prepack(quantized, None)
            row_sums = quantized.int_repr().sum(1, dtype=torch.int32) * scales
        self.exact_weight = torch.cat([linear.weight[:, self.outliers].T, row_sums[None]])
        self.bias = linear.bias.clone()

    def forward(self, inputs: Tensor) -> Tensor:
        levels, steps = torch.empty_like(inputs), inputs.new_empty(len(inputs), 1)
        exact = inputs.new_empty(len(inputs), len(self.exact_weight))
        quantize_kernel(inputs, self.inliers, self.outliers, levels, steps, exact)
        outputs = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(levels, 1.0, 0, self.packed)
        return torch.addcmul(self.bias, outputs, steps, out=outputs).addmm_(exact, self.exact_weight)


@kernel
def quantize_kernel(
    inputs: np.ndarray,
    inliers: np.ndarray,
    outliers: np.ndarray,
    levels: np.ndarray,
    steps: np.ndarray,
    exact: np.ndarray,
) -> None:
    """Each row's inliers as levels from 0 to STEPS, and in `exact` its outliers and the value of level 0."""
    for row in prange(len(inputs)):
        steps[row, 0], exact[row, -1] = quantize(inputs[row], inliers, levels[row])
        for place, channel in enumerate(outliers):
            exact[row, place] = inputs[row, channel]


@numba.njit(**OPTIONS | {"fastmath": True})  # a minimum is vectorized only if NaN is ruled out
def quantize(values: np.ndarray, inliers: np.ndarray, levels: np.ndarray) -> tuple[np.float32, np.float32]:
    low = high = np.float32(0)
    for channel in range(len(values)):
        value = values[channel] * inliers[channel]
        low, high = value if value < low else low, value if value > high else high
    step = (high - low) / np.float32(STEPS) + np.float32(1e-12)
    offset = np.rint(low / step)  # a whole number of steps, so that zero stays exact
    for channel in range(len(values)):
        levels[channel] = values[channel] * inliers[channel] / step - offset
    return step, offset * step
