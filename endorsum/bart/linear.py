"""Faster linear layers for inference on x86 CPUs, on FBGEMM's packed matrix products."""

import warnings

import torch
from torch import Tensor, nn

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
        rest = inputs * self.inliers
        low = rest.amin(1, keepdim=True)
        step = rest.amax(1, keepdim=True).sub_(low).div_(STEPS).add_(1e-12)
        offset = low.div_(step).round_()  # a whole number of steps, so that zero stays exact
        torch.addcdiv(-offset, rest, step, out=rest)
        outputs = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(rest, 1.0, 0, self.packed)
        torch.addcmul(self.bias, outputs, step, out=outputs)
        return outputs.addmm_(
            torch.cat([inputs.index_select(1, self.outliers), offset.mul_(step)], 1), self.exact_weight
        )
