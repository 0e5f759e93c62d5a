"""The forward and backward pass of a training step.

At the paper's batch of four, a GPU finishes its kernels faster than Python can launch them, so there the
passes replay as CUDA graphs.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from endorsum.bart.attention import has_flash_attention
from endorsum.bart.graphs import recorder
from endorsum.bart.model import Bart, Source
from endorsum.training.loss import Batch, Example, token_loss

# A graph has one size, so a batch's tokens are filled up to a multiple of these.
SOURCE_TOKENS, TARGET_TOKENS = 256, 64


class Gradients:
    """Adds each batch's gradients to the parameters'. Clear them with `zero`."""

    def __init__(self, model: Bart, label_smoothing: float, bf16: bool = False, replays: bool = True) -> None:
        self.model, self.label_smoothing, self.device = model, label_smoothing, model.encoder.device
        # Any other attention splits a batch on the host, which a graph would do alike for every batch.
        head = torch.empty(model.shape.width // model.shape.heads, dtype=torch.bfloat16, device=self.device)
        self.bf16 = bf16
        self.can_replay = replays and self.bf16 and has_flash_attention(head)
        self.loss = torch.zeros((), device=self.device)
        self.graphs: dict[tuple[torch.Size, ...], tuple[Batch, Callable[[], None]]] = {}
        for parameter in model.parameters():
            parameter.grad = torch.zeros_like(parameter) if parameter.requires_grad and self.can_replay else None

    def zero(self) -> None:
        self.model.zero_grad(set_to_none=not self.can_replay)  # a graph keeps their addresses

    def __call__(self, examples: Sequence[Example], weight: float | None = None) -> Tensor:
        """Returns the loss, without waiting for it."""
        if self.can_replay:
            self.replay(Batch(self.model, [*examples, filler(examples)], weight))
        else:
            self.run(Batch(self.model, examples, weight))
        return self.loss.clone()

    def precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16, cache_enabled=False)

    def run(self, batch: Batch) -> None:
        with self.precision():
            loss = token_loss(self.model, batch, self.label_smoothing)
        loss.backward()
        self.loss.copy_(loss.detach())

    def replay(self, batch: Batch) -> None:
        sizes = tuple(tensor.shape for tensor in batch.tensors())
        if sizes in self.graphs:
            recorded, replay = self.graphs[sizes]
            for old, new in zip(recorded.tensors(), batch.tensors(), strict=True):
                old.copy_(new)
            replay()
        else:
            # The graph must hold for any later batch of its size.
            batch.sources.longest = min(len(batch.sources.tokens), self.model.encoder.shape.positions)
            batch.targets.longest = min(len(batch.targets.tokens), self.model.shape.positions)
            self.graphs[sizes] = batch, recorder(self.device).run_and_record(lambda: self.run(batch))


def filler(examples: Sequence[Example]) -> Example:
    source = SOURCE_TOKENS - sum(len(example.source.tokens) for example in examples) % SOURCE_TOKENS
    target = TARGET_TOKENS - sum(len(example.target) - 1 for example in examples) % TARGET_TOKENS
    return Example(Source([0] * source), [0] * (target + 1), counts=False)
