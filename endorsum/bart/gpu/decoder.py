"""A search on a GPU: steps replay as CUDA graphs, one per size of batch, several between looks from the host."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import torch

from endorsum.bart.beams import Beams, Search
from endorsum.bart.cache import pairs_shape
from endorsum.bart.decoder import Decoder
from endorsum.bart.gpu.cache import GpuCache, GpuStep
from endorsum.bart.gpu.ranking import best_tokens
from endorsum.bart.graphs import recorder
from endorsum.bart.model import Source
from endorsum.bart.packing import to_device

STEPS_PER_LOOK = 4
# Under half, so that a cache fits even if the allocator cannot hand back the last one's memory.
SHARE_OF_FREE_MEMORY = 0.45
SMALLEST_BATCH = 16


class GpuBeams(Beams):
    best_tokens = staticmethod(best_tokens)


class GpuDecoder(Decoder):
    def allocate(self, search: Search) -> None:
        model, room = self.model, self.room
        columns = room.source_tokens + search.beams * room.target_tokens
        slot_bytes = math.prod(pairs_shape(model.shape, 1, columns)) * model.embedding.positions.element_size()
        self.room = room = replace(room, slots=max(1, min(room.slots, self.memory_for_cache() // slot_bytes)))
        # One slot more, which is always done, fills a batch up to its graph's size.
        self.pairs = GpuCache(model, room.slots + 1, search.beams, room.source_tokens, room.target_tokens)
        self.beams = GpuBeams(search, model.control, room.slots + 1, room.target_tokens, self.device)
        self.batch = torch.zeros(room.slots, dtype=torch.long, device=self.device)
        self.graphs: dict[int, Callable[[], None]] = {}

    def memory_for_cache(self) -> int:
        unused = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return int(SHARE_OF_FREE_MEMORY * (torch.cuda.mem_get_info(self.device)[0] + unused))

    def fill(self, slots: Sequence[int], sources: Sequence[Source]) -> None:
        self.pairs.fill(slots, sources)

    def advance(self, chores: Iterator[object]) -> None:
        size = min(batch_size(len(self.running)), self.room.slots)
        slots = self.batch[:size]
        slots.copy_(to_device([*self.running, *[self.room.slots] * (size - len(self.running))], self.device))
        for _ in range(STEPS_PER_LOOK):
            if replay := self.graphs.get(size):
                replay()
            else:
                self.graphs[size] = recorder(self.device).run_and_record(
                    lambda: self.step(slots, GpuStep(self.pairs, self.beams, slots))
                )
        stream = torch.cuda.current_stream(self.device)
        while not stream.query() and next(chores, self) is not self:
            pass


def batch_size(slots: int) -> int:
    """The next of 16, 32, 64, 128, 192, 256, 384, 512 and so on. Smaller batches wait on the weights anyway."""
    power = max(SMALLEST_BATCH, 1 << (slots - 1).bit_length())
    return power * 3 // 4 if power > 128 and slots <= power * 3 // 4 else power
