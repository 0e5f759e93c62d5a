"""BART with companion heads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from endorsum.bart.attention import companion_attention, level_masks, packed_attention
from endorsum.bart.layers import Context, DecoderLayer, Embedding, Encoder, Shape
from endorsum.bart.packing import Packing, to_device


@dataclass(frozen=True)
class ControlTokens:
    start: int = 2
    first: int = 0
    end: int = 2


@dataclass(frozen=True)
class Source:
    """Tokens to summarize, from <s> to </s>, and the votes of each. Without votes it is plain BART."""

    tokens: Sequence[int]
    votes: Sequence[float] | None = None
    lambdas: Sequence[float] = (1.0,)

    def masks(self, levels: int) -> np.ndarray:
        """[levels, tokens]. The start and end tokens show at every level."""
        votes = np.full(len(self.tokens), np.inf)
        if self.votes is not None:
            votes[1:-1] = self.votes[1:-1]
        return level_masks(votes, levels)


class PackedSources(Packing):
    """Where each level has its own projection, `masks` is [levels, tokens].

    Where they share one, `value_weights` is Σ_τ λ_τ·M_τ for every token.
    """

    def __init__(self, sources: Sequence[Source], projections: int, device: torch.device) -> None:
        super().__init__([source.tokens for source in sources], device)
        self.masks = self.value_weights = None
        if projections > 1:
            self.masks = to_device(np.hstack([source.masks(projections) for source in sources]), device)
        elif any(source.votes is not None for source in sources):
            weights = [np.array(source.lambdas) @ source.masks(len(source.lambdas)) for source in sources]
            self.value_weights = to_device(np.concatenate(weights), device)


class Bart(nn.Module):
    """With `projections` above 1, each level of companion heads has its own output projection.

    With 1, level τ's projection is λ_τ·W. Eq. 11 is then linear in the values, so the levels fold
    into one weight per source token, and the companion heads cost nothing while decoding.
    """

    quantized = False

    def __init__(self, encoder: Shape, decoder: Shape, control: ControlTokens, projections: int = 1) -> None:
        super().__init__()
        self.shape, self.control, self.projections = decoder, control, projections
        self.encoder = Encoder(encoder)
        self.embedding = Embedding(decoder)
        layers = nn.ModuleList(DecoderLayer(decoder, index, projections) for index in range(decoder.layers))
        self.layers = cast(Sequence[DecoderLayer], layers)
        self.head = nn.Linear(decoder.width, decoder.vocabulary)
        self.tie_embeddings()

    def tie_embeddings(self) -> None:
        self.head.weight = self.embedding.tokens = self.encoder.embedding.tokens

    def separate_projections(self, lambdas: Sequence[float]) -> None:
        """Give each level a trainable output projection of its own, starting at λ·W."""
        self.projections = len(lambdas)
        for layer in self.layers:
            shared = layer.cross_out.weight.detach()
            layer.cross_out.weight = nn.Parameter(torch.cat([share * shared for share in lambdas], dim=1))
            layer.cross_out.in_features *= len(lambdas)

    def scale_projections(self, factors: Sequence[float]) -> None:
        for layer in self.layers:
            weight = layer.cross_out.weight.data
            layer.cross_out.weight.data = weight * torch.tensor(factors).repeat_interleave(self.shape.width)

    def forward(self, sources: PackedSources, targets: Packing) -> Tensor:
        """Logits after every target token, with no cache: [target tokens, vocabulary]."""
        return self.decode(self.embedding(targets.tokens, targets.positions), WholeTargets(self, sources, targets))

    def logits(self, sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> Tensor:
        return self(self.pack(sources), Packing(targets, self.encoder.device))

    def pack(self, sources: Sequence[Source]) -> PackedSources:
        return PackedSources(sources, self.projections, self.encoder.device)

    def decode(self, states: Tensor, context: Context) -> Tensor:
        for layer in self.layers:
            states = layer(states, context)
        return self.head(states)

    def read(self, sources: PackedSources) -> Iterator[Tensor]:
        """Per decoder layer, the keys and values of all sources, end to end: [tokens, 2, heads, dim]."""
        states = self.encoder.encode(sources)
        for layer in self.layers:
            pairs = layer.cross_kv(states).unflatten(1, (2, self.shape.heads, -1))
            if sources.value_weights is not None:
                pairs[:, 1] *= sources.value_weights.to(pairs.dtype)[:, None, None]
            yield pairs


class WholeTargets:
    """The decoder's context when every target token is known."""

    def __init__(self, model: Bart, sources: PackedSources, targets: Packing) -> None:
        self.sources, self.targets, self.pairs = sources, targets, list(model.read(sources))

    def attend_target(self, layer: int, qkv: Tensor) -> Tensor:
        queries, keys, values = qkv.unbind(1)
        return packed_attention(queries, keys, values, self.targets, self.targets, causal=True)

    def attend_source(self, layer: int, queries: Tensor) -> Tensor:
        keys, values = self.pairs[layer].unbind(1)
        if (masks := self.sources.masks) is not None:
            return companion_attention(queries, keys, values, self.targets, self.sources, masks)
        return packed_attention(queries, keys, values, self.targets, self.sources)
