"""Keys and values for a search: allocated once, one slot per source, never reordered.

A source's beams are the query rows of one attention call, so its keys and values are held and
read once. Every beam appends to the slot's one target cache and sees only its own ancestors.
A column of it is position * beams + beam.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from endorsum.bart.attention import cross_attention, merge_heads
from endorsum.bart.layers import Shape
from endorsum.bart.model import Bart, Source


@dataclass(frozen=True)
class Group:
    """Neighbouring slots that share an attention call, and how much of them it reads."""

    slots: slice
    source_tokens: int
    target_tokens: int

    @property
    def size(self) -> int:
        return self.slots.stop - self.slots.start


def pairs_shape(shape: Shape, slots: int, columns: int) -> tuple[int, ...]:
    return shape.layers, 2, slots, shape.heads, columns, shape.width // shape.heads


def large_zeros(size: tuple[int, ...], like: Tensor) -> Tensor:
    """Through NumPy, which asks the system for huge pages: far fewer faults than torch's."""
    return torch.from_numpy(np.zeros(size, f"i{like.element_size()}")).view(like.dtype)


class Cache:
    def __init__(self, model: Bart, slots: int, beams: int, source_tokens: int, target_tokens: int) -> None:
        shape, like = model.shape, model.embedding.positions.data
        if model.quantized and beams > 1:
            # Attention waits on memory, so half the bytes pay. With a single query row, torch is slower in bf16.
            like = like.bfloat16()
        self.model = model
        self.source = large_zeros(pairs_shape(shape, slots, source_tokens), like)
        self.target = large_zeros(pairs_shape(shape, slots, target_tokens * beams), like)
        self.padding = like.new_zeros(slots, 1, 1, source_tokens)
        self.masks = like.new_zeros(slots, model.projections, source_tokens) if model.projections > 1 else None

    def fill(self, slots: Sequence[int], sources: Sequence[Source]) -> None:
        lengths = [len(source.tokens) for source in sources]
        for layer, pairs in enumerate(self.model.read(self.model.pack(sources))):
            for slot, pair in zip(slots, pairs.permute(1, 2, 0, 3).split(lengths, 2), strict=True):
                self.source[layer, :, slot, :, : pair.shape[2]] = pair
        for slot, source, length in zip(slots, sources, lengths, strict=True):
            self.padding[slot, ..., :length] = 0
            self.padding[slot, ..., length:] = -torch.inf
            if self.masks is not None:
                self.masks[slot, :, :length] = torch.from_numpy(source.masks(self.model.projections))


class Step:
    """The decoder's context for one new token on every beam of the given slots."""

    def __init__(
        self, cache: Cache, groups: Sequence[Group], slots: Tensor, positions: Tensor, ancestry: Tensor
    ) -> None:
        self.cache, self.groups, self.slots = cache, groups, slots[:, None]
        self.beams = ancestry.shape[1]
        self.sizes = [group.size for group in groups]
        beam = torch.arange(self.beams, device=slots.device)
        self.columns = positions[:, None] * self.beams + beam
        unrelated = (ancestry[..., None] != beam).flatten(2)[:, None]  # [slots, 1, beams, columns]
        hidden = torch.zeros_like(unrelated, dtype=cache.target.dtype).masked_fill_(unrelated, -torch.inf)
        self.hidden = [
            part[..., : group.target_tokens * self.beams].contiguous()
            for group, part in zip(groups, hidden.split(self.sizes), strict=True)
        ]

    def attend_target(self, layer: int, qkv: Tensor) -> Tensor:
        pairs = self.cache.target[layer]
        pairs[:, self.slots, :, self.columns] = qkv[:, 1:].unflatten(0, (-1, self.beams)).to(pairs.dtype)
        mixed = []
        for group, queries, hidden in zip(self.groups, self.by_group(qkv[:, 0]), self.hidden, strict=True):
            keys, values = pairs[:, group.slots, :, : hidden.shape[-1]].unbind()
            mixed.append(scaled_dot_product_attention(queries, keys, values, hidden))
        return merge_heads(torch.cat(mixed)).to(qkv.dtype)

    def attend_source(self, layer: int, queries: Tensor) -> Tensor:
        cache, mixed = self.cache, []
        for group, rows in zip(self.groups, self.by_group(queries), strict=True):
            used = (group.slots, ..., slice(group.source_tokens))
            keys, values = cache.source[layer, :, group.slots, :, : group.source_tokens].unbind()
            masks = None if cache.masks is None else cache.masks[used]
            mixed.append(cross_attention(rows, keys, values, cache.padding[used], masks))
        return torch.cat(mixed).to(queries.dtype)

    def by_group(self, queries: Tensor) -> Sequence[Tensor]:
        """[slots * beams, heads, dim] -> per group, [slots, heads, beams, dim]."""
        return queries.to(self.cache.source.dtype).unflatten(0, (-1, self.beams)).transpose(1, 2).split(self.sizes)
