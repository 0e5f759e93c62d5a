"""The slots of one search, and a step for all of them in plain PyTorch. The GPU's decoder is tested against it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from endorsum.bart.beams import Beams, Search
from endorsum.bart.cache import Cache, Group, Step
from endorsum.bart.layers import Context
from endorsum.bart.model import Bart, Source
from endorsum.bart.packing import to_device
from endorsum.batching import batches

# One more attention call costs about as much as reading this many padding tokens.
CALL_COST_IN_TOKENS = 96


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
    def __init__(self, model: Bart, search: Search, room: Room) -> None:
        self.model, self.device, self.room = model, model.encoder.device, room
        self.running: dict[int, int] = {}  # slot: its source's tokens
        self.allocate(search)

    def allocate(self, search: Search) -> None:
        room = self.room
        self.cache = Cache(self.model, room.slots, search.beams, room.source_tokens, room.target_tokens)
        self.beams = Beams(search, self.model.control, room.slots, room.target_tokens, self.device)

    def free_slots(self) -> list[int]:
        return [slot for slot in range(self.room.slots) if slot not in self.running]

    def admit(self, requests: Mapping[int, Request]) -> None:
        """Start a request in each of the given slots."""
        self.running |= {slot: len(request.source.tokens) for slot, request in requests.items()}
        for batch in batches(requests, self.running.__getitem__, self.model.encoder.tokens_per_pass):
            self.fill(batch, [requests[slot].source for slot in batch])
        bounds = [(slot, request.min_length, request.max_length) for slot, request in requests.items()]
        self.beams.start(*to_device(bounds, self.device).T)

    def fill(self, slots: Sequence[int], sources: Sequence[Source]) -> None:
        self.cache.fill(slots, sources)

    def advance(self, chores: Iterator[object]) -> None:
        """Extend every running slot. `chores` is work for a host that would otherwise wait for the device."""
        lengths = self.beams.lengths.tolist()
        each = [Group(slice(slot, slot + 1), tokens, lengths[slot]) for slot, tokens in sorted(self.running.items())]
        groups = merge_groups(each, self.beams.search.beams)
        slots = to_device(sorted(self.running), self.device)
        self.step(slots, Step(self.cache, groups, slots, self.beams.lengths[slots] - 1, self.beams.ancestry[slots]))

    def step(self, slots: Tensor, context: Context) -> None:
        """One token for every beam. It works in place and never reads a tensor on the host."""
        positions = self.beams.lengths[slots] - 1
        tokens = self.beams.tokens[slots].take_along_dim(positions[:, None, None], 2)[..., 0]
        states = self.model.embedding(tokens, positions[:, None]).flatten(0, 1)
        self.beams.advance(slots, self.model.decode(states, context))

    def release(self) -> dict[int, list[int]]:
        """Free the slots that are done, and return the output of each."""
        done = self.beams.done.tolist()
        slots = [slot for slot in self.running if done[slot]]
        for slot in slots:
            del self.running[slot]
        return dict(zip(slots, self.beams.results(to_device(slots, self.device)), strict=True)) if slots else {}


def merge_groups(groups: Sequence[Group], beams: int) -> list[Group]:
    """Let neighbours share an attention call where that costs less than the padding that they would read."""

    def tokens_read(group: Group) -> int:
        return group.size * (group.source_tokens + beams * group.target_tokens)

    merged = [groups[0]]
    for right in groups[1:]:
        left = merged[-1]
        both = Group(
            slice(left.slots.start, right.slots.stop),
            max(left.source_tokens, right.source_tokens),
            max(left.target_tokens, right.target_tokens),
        )
        padding = tokens_read(both) - tokens_read(left) - tokens_read(right)
        if left.slots.stop == right.slots.start and padding <= CALL_COST_IN_TOKENS:
            merged[-1] = both
        else:
            merged.append(right)
    return merged
