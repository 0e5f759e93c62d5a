"""A batch of examples on a device, and its loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor
from torch.nn.functional import cross_entropy

from endorsum.bart.model import Bart, PackedSources, Source
from endorsum.bart.packing import Packing, end_to_end, to_device

NO_LABEL = -100


@dataclass(frozen=True)
class Example:
    """`target` runs from the start token to the end token. One that does not count only takes up room."""

    source: Source
    target: Sequence[int]
    counts: bool = True


def target_tokens(examples: Sequence[Example]) -> int:
    return sum(len(example.target) - 1 for example in examples if example.counts)


class Batch:
    def __init__(self, model: Bart, examples: Sequence[Example], weight: float | None = None) -> None:
        """`weight` is that of each target token. By default the loss is their mean."""
        device = model.encoder.device
        self.weight = to_device(np.array([weight or 1 / target_tokens(examples)], np.float32), device)
        self.sources = model.pack([example.source for example in examples])
        self.targets = Packing([example.target[:-1] for example in examples], device)
        labels = (each.target[1:] if each.counts else [NO_LABEL] * (len(each.target) - 1) for each in examples)
        self.labels = to_device(end_to_end(labels), device)

    def tensors(self) -> list[Tensor]:
        held = (value for holder in (self, self.sources, self.targets) for value in vars(holder).values())
        return [value for value in held if isinstance(value, Tensor)]


def token_loss(model: Callable[[PackedSources, Packing], Tensor], batch: Batch, label_smoothing: float) -> Tensor:
    logits = model(batch.sources, batch.targets).float()
    total = cross_entropy(logits, batch.labels, ignore_index=NO_LABEL, reduction="sum", label_smoothing=label_smoothing)
    return total * batch.weight[0]
