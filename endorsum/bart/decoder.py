"""The slots of one search, and a step for all of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from torch import Tensor

from endorsum.bart.beams import Beams, Ranking, Search
from endorsum.bart.cache import Cache, Kernels, Step
from endorsum.bart.model import Bart, Source
from endorsum.bart.packing import to_device
from endorsum.batching import batches


@dataclass(frozen=True)
class Request:
    """A source and the bounds on its output, which count the start and end tokens."""

    source: Source
    min_length: int
    max_length: int


@dataclass(frozen=True)
class Room:
    """How many sources decode at once, and the most tokens of any source and of any output."""

    slots: int
    source_tokens: int
    target_tokens: int


class Decoder:
    """`spare` slots are never used, and so always done."""

    def __init__(
        self, model: Bart, search: Search, room: Room, kernels: Kernels, rank: Ranking, spare: int = 0
    ) -> None:
        self.model, self.device, self.slots = model, model.encoder.device, room.slots
        self.cache = Cache(model, kernels, room.slots + spare, room.source_tokens, room.target_tokens * search.beams)
        self.beams = Beams(search, model.control, rank, room.slots + spare, room.target_tokens, self.device)
        self.running: set[int] = set()

    def free_slots(self) -> list[int]:
        return [slot for slot in range(self.slots) if slot not in self.running]

    def admit(self, requests: Mapping[int, Request]) -> None:
        """Start a request in each of the given slots."""
        self.running.update(requests)
        for batch in batches(requests, lambda at: len(requests[at].source.tokens), self.model.encoder.tokens_per_pass):
            self.cache.fill(batch, [requests[slot].source for slot in batch])
        bounds = [(slot, request.min_length, request.max_length) for slot, request in requests.items()]
        self.beams.start(*to_device(bounds, self.device).T)

    def advance(self, chores: Iterator[object]) -> None:
        """Extend every running slot. `chores` is work for a host that would otherwise wait for the device."""
        self.step(to_device(sorted(self.running), self.device))

    def step(self, slots: Tensor) -> None:
        """One token for every beam. It works in place and, on a GPU, never reads a tensor on the host."""
        positions = self.beams.lengths[slots] - 1
        tokens = self.beams.tokens[slots].take_along_dim(positions[:, None, None], 2)[..., 0]
        states = self.model.embedding(tokens, positions[:, None]).flatten(0, 1)
        self.beams.advance(slots, self.model.decode(states, Step(self.cache, self.beams, slots)))

    def release(self) -> dict[int, list[list[int]]]:
        """Free the slots that are done, and return the outputs of each."""
        done = self.beams.done.tolist()
        slots = [slot for slot in self.running if done[slot]]
        self.running.difference_update(slots)
        return dict(zip(slots, self.beams.results(to_device(slots, self.device)), strict=True)) if slots else {}
