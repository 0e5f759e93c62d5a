"""A low-rank change to every linear layer of the decoder: apart while it trains, and merged when it loads."""

from collections.abc import Iterator, Mapping

from torch import Tensor, nn

from endorsum.bart.model import Bart

RANK = 8


class AdaptedLinear(nn.Module):
    """It starts as the plain layer, for `widen` is zero."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.linear = linear
        self.narrow = nn.Linear(linear.in_features, RANK, bias=False)
        self.widen = nn.Linear(RANK, linear.out_features, bias=False)
        nn.init.zeros_(self.widen.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs) + self.widen(self.narrow(inputs))


def decoder_linears(model: Bart) -> Iterator[tuple[str, nn.Linear]]:
    for name, module in list(model.named_modules()):
        if name.startswith("layers.") and isinstance(module, nn.Linear):
            yield name, module


def add_adapter(model: Bart) -> None:
    for name, linear in decoder_linears(model):
        model.set_submodule(name, AdaptedLinear(linear))


def is_adapter_weight(name: str) -> bool:
    return name.endswith((".narrow.weight", ".widen.weight"))


def adapter_tensors(model: Bart) -> dict[str, Tensor]:
    return {name: tensor.half() for name, tensor in model.state_dict().items() if is_adapter_weight(name)}


def merge_adapter(model: Bart, tensors: Mapping[str, Tensor]) -> None:
    for name, linear in decoder_linears(model):
        narrow = tensors[f"{name}.narrow.weight"].float()
        widen = tensors[f"{name}.widen.weight"].float()
        linear.weight.data = linear.weight.data.addmm(widen, narrow)
