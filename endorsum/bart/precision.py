"""Preparing a loaded model for inference on a device."""

from typing import Literal, TypeVar

import torch
from torch import Tensor, nn

from endorsum.bart.cpu import tiles
from endorsum.bart.cpu.layers import linear_names, pack_layers
from endorsum.bart.layers import Encoder
from endorsum.bart.model import Bart, Source

Model = TypeVar("Model", Bart, Encoder)


@torch.no_grad()
def prepare(model: Model, device: torch.device, precision: Literal["fp32", "bf16", "int8"]) -> Model:
    """Convert `model` in place. On a CPU without AVX2, int8 is left in fp32."""
    model.requires_grad_(False)
    model.to(device, torch.bfloat16 if precision == "bf16" else torch.float32)
    if device.type == "cuda":
        from endorsum.bart.gpu.layers import fuse_layers  # Triton comes only with PyTorch's CUDA builds

        fuse_layers(model)
    if device.type == "cuda" or precision == "bf16":
        return model
    if tiles.AVAILABLE:
        pack_layers(model, input_peaks(model) if precision == "int8" else {})
        if isinstance(model, Bart):
            model.quantized = precision == "int8"
    # What is left still points into the mapped checkpoint, and would keep all of it resident.
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()
    return model


def input_peaks(model: Bart | Encoder) -> dict[str, Tensor]:
    """Each linear layer's largest input per channel. Outlier channels are the same for any text."""
    peaks: dict[str, Tensor] = {}
    names = {model.get_submodule(name): name for name in linear_names(model)}

    def record(linear: nn.Module, inputs: tuple[Tensor]) -> None:
        peaks[names[linear]] = inputs[0].abs().amax(0)

    hooks = [linear.register_forward_pre_hook(record) for linear in names]
    probe = list(range(4, min(64, model.shape.vocabulary, model.shape.positions)))
    if isinstance(model, Bart):
        source = [model.control.first, *probe, model.control.end]
        model.logits([Source(source)], [[model.control.start, *source[:-1]]])
    else:
        model([probe])
    for hook in hooks:
        hook.remove()
    return peaks
