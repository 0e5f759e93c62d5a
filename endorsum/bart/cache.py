"""Keys and values for a search: allocated once, one slot per source, never reordered.

A source's beams are the query rows of one attention call, so its keys and values are held and
read once. Every beam appends to the slot's one target cache, at column position * beams + beam,
and sees only its own ancestors.
"""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from endorsum.bart.beams import Beams
from endorsum.bart.layers import Shape
from endorsum.bart.model import Bart, Source
from endorsum.bart.packing import to_device


class Kernels(Protocol):
    """A device's way to write and read one layer's pairs: [2, slots, heads, columns, dim].

    How a head's pairs lie within their room is its own affair. Columns and dim are rounded up to multiples of GRAIN.
    """

    GRAIN: int

    def store(self, rows: Tensor, pairs: Tensor, slots: Tensor, columns: Tensor) -> None:
        """Put each of rows [tokens, 2, heads, dim] at its slot and column."""

    def attend(
        self,
        queries: Tensor,
        pairs: Tensor,
        slots: Tensor,
        lengths: Tensor,
        heirs: Tensor | None = None,
        shown: Tensor | None = None,
        levels: int = 1,
    ) -> Tensor:
        """queries [places * beams, heads, dim] -> [places * beams, levels * width], so that Eq. 11 is one product.

        Place i reads the first lengths[i] columns of slot slots[i].
        heirs [places, columns] has a bit for each beam that sees a column.
        shown [slots, columns] counts the levels that show it.
        """


def pairs_shape(shape: Shape, slots: int, columns: int, grain: int = 1) -> tuple[int, ...]:
    room = (size + -size % grain for size in (columns, shape.width // shape.heads))
    return shape.layers, 2, slots, shape.heads, *room


def pairs_kind(model: Bart) -> torch.dtype:
    """Attention waits on memory, so an int8 model gains from half the bytes."""
    if model.encoder.device.type == "cpu":
        return torch.half if model.quantized else torch.float
    return model.embedding.positions.dtype


def column_bytes(model: Bart) -> int:
    return math.prod(pairs_shape(model.shape, 1, 1)) * pairs_kind(model).itemsize


def large_empty(size: tuple[int, ...], like: Tensor) -> Tensor:
    """On a CPU through NumPy, which asks the system for huge pages: far fewer faults than torch's."""
    if not like.is_cpu:
        return like.new_empty(size)
    return torch.from_numpy(np.empty(size, f"i{like.element_size()}")).view(like.dtype)


class Cache:
    def __init__(self, model: Bart, kernels: Kernels, slots: int, source_columns: int, target_columns: int) -> None:
        like = model.embedding.positions.new_empty(0, dtype=pairs_kind(model))
        self.model, self.kernels = model, kernels
        self.source = large_empty(pairs_shape(model.shape, slots, source_columns, kernels.GRAIN), like)
        self.target = large_empty(pairs_shape(model.shape, slots, target_columns, kernels.GRAIN), like)
        self.source_lengths = like.new_zeros(slots, dtype=torch.long)
        self.shown = like.new_zeros(slots, source_columns, dtype=torch.long) if model.projections > 1 else None

    def fill(self, slots: Sequence[int], sources: Sequence[Source]) -> None:
        device, packed = self.source.device, self.model.pack(sources)
        owners = to_device(np.repeat(slots, packed.lengths), device)
        for layer, pairs in enumerate(self.model.read(packed)):
            self.kernels.store(pairs, self.source[layer], owners, packed.positions)
        self.source_lengths[to_device(slots, device)] = packed.bounds.diff().long()
        if self.shown is not None and packed.masks is not None:
            self.shown[owners, packed.positions] = packed.masks.sum(0)


class Step:
    """The decoder's context for one new token on every beam of the given slots. Those that are done read nothing."""

    def __init__(self, cache: Cache, beams: Beams, slots: Tensor) -> None:
        self.cache, self.slots = cache, slots
        beam, width = beams.beam, beams.search.beams
        lengths, running = beams.lengths[slots], ~beams.done[slots]
        self.owners = slots.repeat_interleave(width)
        self.columns = ((lengths[:, None] - 1) * width + beam).flatten()
        self.source_lengths, self.target_lengths = cache.source_lengths[slots] * running, lengths * width * running
        self.heirs = None
        if width > 1:
            descends = beams.ancestry[slots][..., None] == beam  # [slots, heir, position, beam]
            self.heirs = (descends.flatten(2).int() << beam.int()[:, None]).sum(1, dtype=torch.int)

    def attend_target(self, layer: int, qkv: Tensor) -> Tensor:
        kernels, pairs = self.cache.kernels, self.cache.target[layer]
        kernels.store(qkv[:, 1:], pairs, self.owners, self.columns)
        return kernels.attend(qkv[:, 0], pairs, self.slots, self.target_lengths, self.heirs)

    def attend_source(self, layer: int, queries: Tensor) -> Tensor:
        cache, levels = self.cache, self.cache.model.projections
        return cache.kernels.attend(
            queries, cache.source[layer], self.slots, self.source_lengths, None, cache.shown, levels
        )
