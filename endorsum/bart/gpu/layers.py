"""Layers that save passes over memory."""

import torch
import triton
import triton.language as tl
from torch import Tensor, nn

from endorsum.bart.layers import EncoderLayer, ResidualNorm


@triton.jit
def norm_kernel(
    update: tl.tensor,
    states: tl.tensor,
    weight: tl.tensor,
    bias: tl.tensor,
    EPS: tl.constexpr,
    WIDTH: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    channel = tl.arange(0, BLOCK)
    cells, inside = tl.program_id(0).to(tl.int64) * WIDTH + channel, channel < WIDTH
    values = tl.load(update + cells, inside, 0.0).to(tl.float32) + tl.load(states + cells, inside, 0.0).to(tl.float32)
    centred = tl.where(inside, values - tl.sum(values) / WIDTH, 0.0)
    normed = centred * tl.rsqrt(tl.sum(centred * centred) / WIDTH + EPS)
    tl.store(update + cells, normed * tl.load(weight + channel, inside) + tl.load(bias + channel, inside), inside)


class FusedNorm(nn.Module):
    def __init__(self, norm: ResidualNorm) -> None:
        super().__init__()
        self.weight, self.bias, self.eps = norm.weight, norm.bias, norm.eps

    def forward(self, update: Tensor, states: Tensor) -> Tensor:
        rows, width = update.shape
        block = triton.next_power_of_2(width)
        norm_kernel[(rows,)](update, states, self.weight, self.bias, self.eps, width, block, num_warps=2)
        return update


class GeluLinear(nn.Module):
    """GELU inside cuBLAS's product. That is its tanh form, within 0.0005 of the exact one: too far for fp32."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias

    def forward(self, inputs: Tensor) -> Tensor:
        return torch._addmm_activation(self.bias, inputs, self.weight.T, use_gelu=True)


def fuse_layers(model: nn.Module) -> None:
    """In place, for inference only."""
    for name, module in list(model.named_modules()):
        if isinstance(module, ResidualNorm):
            model.set_submodule(name, FusedNorm(module))
        elif isinstance(module, EncoderLayer) and module.up.weight.dtype == torch.bfloat16:
            module.set_submodule("up", GeluLinear(module.up))
            module.set_submodule("activation", nn.Identity())
