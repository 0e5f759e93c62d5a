"""Putting the CPU's kernels into a model."""

from collections.abc import Mapping

from torch import Tensor, nn

from endorsum.bart.cpu.attention import attend_within
from endorsum.bart.cpu.linear import float_linear, int8_linear
from endorsum.bart.layers import EncoderLayer


def pack_layers(model: nn.Module, peaks: Mapping[str, Tensor]) -> None:
    """In place, for inference only. Linear layers whose inputs' `peaks` are given go to int8."""
    for name in linear_names(model):
        linear = model.get_submodule(name)
        assert isinstance(linear, nn.Linear)
        model.set_submodule(name, int8_linear(linear, peaks[name]) if name in peaks else float_linear(linear))
    for layer in model.modules():
        if isinstance(layer, EncoderLayer):
            layer.attend, layer.up.activates = attend_within, True  # type: ignore[assignment]
            layer.set_submodule("activation", nn.Identity())


def linear_names(model: nn.Module) -> list[str]:
    return [name for name, module in model.named_modules() if isinstance(module, nn.Linear)]
