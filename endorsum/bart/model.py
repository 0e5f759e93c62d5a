"""BART with companion heads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from endorsum.bart.attention import cross_attention, level_masks, packed_attention
from endorsum.bart.layers import Context, DecoderLayer, Embedding, Encoder, Shape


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

    def masks(self, levels: int, device: torch.device) -> Tensor:
        """[levels, tokens]. The start and end tokens show at every level."""
        votes = torch.full((len(self.tokens),), torch.inf)
        if self.votes is not None:
            votes[1:-1] = torch.tensor(self.votes[1:-1])
        return level_masks(votes, levels).to(device)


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

    def forward(self, sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> Tensor:
        """Logits after every target token, with no cache: [target tokens, vocabulary]."""
        return self.decode(self.embedding.pack(targets), WholeTargets(self, sources, targets))

    def decode(self, states: Tensor, context: Context) -> Tensor:
        for layer in self.layers:
            states = layer(states, context)
        return self.head(states)

    def read(self, sources: Sequence[Source]) -> Iterator[Sequence[Tensor]]:
        """Per decoder layer, each source's keys and values: [2, heads, tokens, dim]."""
        states = self.encoder([source.tokens for source in sources])
        weights = self.value_weights(sources)
        for layer in self.layers:
            pairs = layer.cross_kv(states).unflatten(1, (2, self.shape.heads, -1))
            if weights is not None:
                pairs[:, 1] *= weights.to(pairs.dtype)[:, None, None]
            yield pairs.permute(1, 2, 0, 3).split([len(source.tokens) for source in sources], dim=2)

    def value_weights(self, sources: Sequence[Source]) -> Tensor | None:
        """Σ_τ λ_τ·M_τ for every source token, where the levels share one projection."""
        if self.projections > 1 or all(source.votes is None for source in sources):
            return None
        cpu = torch.device("cpu")
        weights = [torch.tensor(s.lambdas, dtype=torch.float) @ s.masks(len(s.lambdas), cpu).float() for s in sources]
        return torch.cat(weights).to(self.encoder.device)


class WholeTargets:
    """The decoder's context when every target token is known."""

    def __init__(self, model: Bart, sources: Sequence[Source], targets: Sequence[Sequence[int]]) -> None:
        self.lengths = [len(target) for target in targets]
        self.pairs = list(model.read(sources))
        self.masks = [
            source.masks(model.projections, model.encoder.device)[None] if model.projections > 1 else None
            for source in sources
        ]

    def attend_target(self, layer: int, qkv: Tensor) -> Tensor:
        return packed_attention(qkv, self.lengths, causal=True)

    def attend_source(self, layer: int, queries: Tensor) -> Tensor:
        parts = zip(queries.split(self.lengths), self.pairs[layer], self.masks, strict=True)
        return torch.cat(
            [cross_attention(rows.transpose(0, 1)[None], kv[:1], kv[1:], None, masks) for rows, kv, masks in parts]
        )
