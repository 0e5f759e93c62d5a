"""A search on a GPU: steps replay as CUDA graphs, one per size of batch, several between looks from the host."""

from collections.abc import Callable, Iterator

import torch

from endorsum.bart.beams import Search
from endorsum.bart.decoder import Decoder, Room
from endorsum.bart.gpu import attention
from endorsum.bart.gpu.ranking import best_tokens
from endorsum.bart.graphs import recorder
from endorsum.bart.model import Bart
from endorsum.bart.packing import to_device

STEPS_PER_LOOK = 4
SMALLEST_BATCH = 16


class GpuDecoder(Decoder):
    def __init__(self, model: Bart, search: Search, room: Room) -> None:
        # The spare slot fills a batch up to its graph's size.
        super().__init__(model, search, room, attention, best_tokens, spare=1)
        self.batch = torch.zeros(room.slots, dtype=torch.long, device=self.device)
        self.graphs: dict[int, Callable[[], None]] = {}

    def advance(self, chores: Iterator[object]) -> None:
        size = min(batch_size(len(self.running)), self.slots)
        slots = self.batch[:size]
        slots.copy_(to_device([*self.running, *[self.slots] * (size - len(self.running))], self.device))
        for _ in range(STEPS_PER_LOOK):
            if replay := self.graphs.get(size):
                replay()
            else:
                self.graphs[size] = recorder(self.device).run_and_record(lambda: self.step(slots))
        stream = torch.cuda.current_stream(self.device)
        while not stream.query() and next(chores, self) is not self:
            pass


def batch_size(slots: int) -> int:
    """The next of 16, 32, 64, 128, 192, 256, 384, 512 and so on. Smaller batches wait on the weights anyway."""
    power = max(SMALLEST_BATCH, 1 << (slots - 1).bit_length())
    return power * 3 // 4 if power > 128 and slots <= power * 3 // 4 else power
