"""The GPU's keys and values, laid out as in `bart.cache`, and a step's view of them."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from endorsum.bart.beams import Beams
from endorsum.bart.cache import pairs_shape
from endorsum.bart.gpu.attention import attend, store
from endorsum.bart.model import Bart, Source
from endorsum.bart.packing import to_device


class GpuCache:
    def __init__(self, model: Bart, slots: int, beams: int, source_tokens: int, target_tokens: int) -> None:
        like = model.embedding.positions.data
        self.model = model
        # Not zeroed: the kernels read only what has been written.
        self.source = like.new_empty(pairs_shape(model.shape, slots, source_tokens))
        self.target = like.new_empty(pairs_shape(model.shape, slots, target_tokens * beams))
        self.source_lengths = like.new_zeros(slots, dtype=torch.long)
        self.shown = like.new_zeros(slots, source_tokens, dtype=torch.long) if model.projections > 1 else None

    def fill(self, slots: Sequence[int], sources: Sequence[Source]) -> None:
        device, packed = self.source.device, self.model.pack(sources)
        owners = to_device(np.repeat(slots, packed.lengths), device)
        for layer, pairs in enumerate(self.model.read(packed)):
            store(pairs, self.source[layer], owners, packed.positions)
        self.source_lengths[to_device(slots, device)] = packed.bounds.diff().long()
        if self.shown is not None and packed.masks is not None:
            self.shown[owners, packed.positions] = packed.masks.sum(0)


class GpuStep:
    """The decoder's context for one new token on every beam of the given slots. Those that are done read nothing."""

    def __init__(self, cache: GpuCache, beams: Beams, slots: Tensor) -> None:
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
        pairs = self.cache.target[layer]
        store(qkv[:, 1:], pairs, self.owners, self.columns)
        return attend(qkv[:, 0], pairs, self.slots, self.target_lengths, self.heirs)

    def attend_source(self, layer: int, queries: Tensor) -> Tensor:
        cache = self.cache
        masking = cache.shown, cache.model.projections
        return attend(queries, cache.source[layer], self.slots, self.source_lengths, None, *masking)
