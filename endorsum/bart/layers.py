"""Post-norm transformer layers. The encoder is also BERT's and RoBERTa's, so the aligner uses it too."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding

from endorsum.bart.attention import attend_within
from endorsum.bart.packing import Packing


@dataclass(frozen=True)
class Shape:
    """The sizes of an encoder or a decoder."""

    vocabulary: int
    positions: int
    layers: int
    width: int
    heads: int
    hidden: int
    norm_eps: float = 1e-5


class Context(Protocol):
    """What a decoder layer attends to: a cache when searching, whole targets when training."""

    def attend_target(self, layer: int, qkv: Tensor) -> Tensor: ...

    def attend_source(self, layer: int, queries: Tensor) -> Tensor: ...


class ResidualNorm(nn.LayerNorm):
    dropout = 0.0

    def forward(self, update: Tensor, states: Tensor) -> Tensor:  # type: ignore[override]
        """The norm of their sum, which may overwrite `update`."""
        if update.requires_grad:  # ZeRO-3 hands over a view that autograd forbids to change
            return super().forward(dropout(update, self.dropout, self.training) + states)
        return super().forward(dropout(update, self.dropout, self.training).add_(states))


class EncoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads, self.attend = shape.heads, attend_within
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.self_out = nn.Linear(shape.width, shape.width)
        self.self_norm = ResidualNorm(shape.width, shape.norm_eps)
        self.up = nn.Linear(shape.width, shape.hidden)
        self.activation = nn.GELU()
        self.down = nn.Linear(shape.hidden, shape.width)
        self.final_norm = ResidualNorm(shape.width, shape.norm_eps)

    def forward(self, states: Tensor, packing: Packing) -> Tensor:
        mixed = self.attend(self.project(states), packing)
        return self.feed_forward(self.self_norm(self.self_out(mixed), states))

    def project(self, states: Tensor) -> Tensor:
        return self.qkv(states).unflatten(1, (3, self.heads, -1))

    def feed_forward(self, states: Tensor) -> Tensor:
        return self.final_norm(self.down(self.activation(self.up(states))), states)


class DecoderLayer(EncoderLayer):
    def __init__(self, shape: Shape, index: int, projections: int) -> None:
        super().__init__(shape)
        self.index = index
        self.cross_q = nn.Linear(shape.width, shape.width)
        self.cross_kv = nn.Linear(shape.width, 2 * shape.width)
        self.cross_out = nn.Linear(projections * shape.width, shape.width)
        self.cross_norm = ResidualNorm(shape.width, shape.norm_eps)

    def forward(self, states: Tensor, context: Context) -> Tensor:  # type: ignore[override]
        mixed = context.attend_target(self.index, self.project(states))
        states = self.self_norm(self.self_out(mixed), states)
        mixed = context.attend_source(self.index, self.cross_q(states).unflatten(1, (self.heads, -1)))
        return self.feed_forward(self.cross_norm(self.cross_out(mixed), states))


class Embedding(nn.Module):
    dropout = 0.0

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.tokens = nn.Parameter(torch.zeros(shape.vocabulary, shape.width))
        self.positions = nn.Parameter(torch.zeros(shape.positions, shape.width))
        self.norm = nn.LayerNorm(shape.width, shape.norm_eps)

    def forward(self, tokens: Tensor, positions: Tensor) -> Tensor:
        states = self.norm(embedding(tokens, self.tokens) + embedding(positions, self.positions))
        return dropout(states, self.dropout, self.training)


class Encoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = Embedding(shape)
        self.layers = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.layers))

    def forward(self, sequences: Sequence[Sequence[int]]) -> Tensor:
        """The states of all sequences, end to end: [tokens, width]."""
        return self.encode(Packing(sequences, self.device))

    def encode(self, packing: Packing) -> Tensor:
        states = self.embedding(packing.tokens, packing.positions)
        for layer in self.layers:
            states = layer(states, packing)
        return states

    @property
    def device(self) -> torch.device:
        return self.embedding.tokens.device

    @property
    def tokens_per_pass(self) -> int:
        """A CPU is fastest while a layer's activations stay in its cache; a GPU wants far more."""
        return 1024 if self.device.type == "cpu" else 32768
