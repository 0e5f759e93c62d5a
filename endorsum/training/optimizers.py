"""What trains, and the optimizer of a worker that is alone. DeepSpeed's has the same interface."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from endorsum.bart.adapter import add_adapter, is_adapter_weight
from endorsum.bart.hub import ModelFiles
from endorsum.bart.layers import Embedding, ResidualNorm
from endorsum.bart.model import Bart
from endorsum.bart.precision import prepare
from endorsum.bart.weights import load_bart, reading
from endorsum.config import Settings
from endorsum.training.folder import WEIGHTS
from endorsum.training.gradients import Gradients
from endorsum.training.loss import Batch, Example, token_loss

# The token embeddings are the encoder's too, so the decoder alone leaves them.
TRAINED: dict[str, Callable[[str], bool]] = {
    "all": lambda name: name != "head.bias",
    "decoder": lambda name: name.startswith(("layers.", "embedding.positions", "embedding.norm")),
    "companions": lambda name: name.endswith("cross_out.weight"),
    "adapter": is_adapter_weight,
}


class Optimizer(Protocol):
    """Every worker makes the same calls. Losses are summed over all of them."""

    rank: int
    workers: int
    model: Bart

    def step(self, passes: Sequence[Sequence[Example]], weight: float, learning_rate: float) -> float: ...

    def loss(self, passes: Sequence[Sequence[Example]], weight: float) -> float: ...

    def tensor(self, parameter: nn.Parameter, kind: str) -> Tensor: ...

    def restore(self, parameter: nn.Parameter, kind: str, value: Tensor, step: int) -> None: ...


def trainable_model(files: ModelFiles, settings: Settings) -> Bart:
    chosen = settings.training.parameters
    continues_adapter = chosen == "adapter" and files.base is not None
    model = load_bart(files.base if continues_adapter and files.base else files)
    if model.projections == 1:
        model.separate_projections(settings.abstractor.lambdas)
    set_dropout(model, settings.training.dropout)
    if chosen == "adapter":
        torch.manual_seed(settings.training.seed)  # every worker must start from the same one
        add_adapter(model)
        set_dropout(model.encoder, 0)
    if continues_adapter:
        with reading(files) as adapter:
            model.load_state_dict(adapter.theirs, strict=False)
    for name, parameter in model.named_parameters():
        parameter.data = parameter.data.clone()  # it is mapped from the file
        parameter.requires_grad = TRAINED[chosen](name)
    if settings.trainer.activation_checkpointing:
        for layer in (*model.encoder.layers, *model.layers):
            layer.forward = partial(checkpoint, layer.forward, use_reentrant=False)  # type: ignore[method-assign]
    return model


def set_dropout(model: nn.Module, share: float) -> None:
    for module in model.modules():
        if isinstance(module, Embedding | ResidualNorm):
            module.dropout = share


def trained_parameters(model: Bart) -> Mapping[str, nn.Parameter]:
    return {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}


def adam(model: Bart) -> torch.optim.AdamW:
    return torch.optim.AdamW(trained_parameters(model).values(), weight_decay=0, fused=True)


def uses_bf16(settings: Settings, device: torch.device) -> bool:
    precision = settings.training.precision
    return device.type == "cuda" if precision == "auto" else precision == "bf16"


def multiply_with_onednn(model: Bart) -> None:
    """PyTorch's fp32 products are MKL's, which leaves AVX-512 unused on AMD's CPUs."""
    for module in model.modules():
        if isinstance(module, nn.Linear):
            module.register_forward_pre_hook(lambda _, inputs: inputs[0].to_mkldnn())
            module.register_forward_hook(lambda _, inputs, outputs: outputs.to_dense())


class LoneOptimizer:
    """One worker has nothing to shard, and without DeepSpeed's hooks a GPU can replay its passes as graphs."""

    rank, workers = 0, 1

    def __init__(self, model: Bart, settings: Settings, device: torch.device) -> None:
        self.model, self.clip = model.to(device), settings.training.clip
        replays = not settings.trainer.activation_checkpointing
        self.gradients = Gradients(model, settings.training.label_smoothing, uses_bf16(settings, device), replays)
        self.adam = adam(model)
        if device.type == "cpu" and not self.gradients.bf16:
            if settings.training.parameters == "adapter":  # the encoder only reads, so it runs as in inference
                prepare(model.encoder, device, settings.abstractor.precision)
            if torch.backends.cpu.get_cpu_capability() == "AVX512":
                multiply_with_onednn(model)

    def step(self, passes: Sequence[Sequence[Example]], weight: float, learning_rate: float) -> float:
        loss = sum(self.gradients(examples, weight) for examples in passes)
        group = self.adam.param_groups[0]
        group["lr"] = learning_rate
        nn.utils.clip_grad_norm_(group["params"], self.clip, foreach=True)
        self.adam.step()
        self.gradients.zero()
        return float(loss)

    def loss(self, passes: Sequence[Sequence[Example]], weight: float) -> float:
        with self.gradients.precision():
            return float(sum(token_loss(self.model, Batch(self.model, each, weight), 0) for each in passes))

    def tensor(self, parameter: nn.Parameter, kind: str) -> Tensor:
        return parameter.data if kind == WEIGHTS else self.adam.state[parameter][kind]

    def restore(self, parameter: nn.Parameter, kind: str, value: Tensor, step: int) -> None:
        if kind == WEIGHTS:
            parameter.data.copy_(value)
        else:
            steps = torch.tensor(float(step), device=parameter.device)
            self.adam.state[parameter] |= {kind: value.to(parameter.device, copy=True), "step": steps}
