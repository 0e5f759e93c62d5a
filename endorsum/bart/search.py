"""Continuous batching: sources wait for a slot, and a finished one frees its slot at once."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from endorsum.bart.beams import Beams, Search
from endorsum.bart.cache import Cache, Group, Step
from endorsum.bart.model import Bart, Source
from endorsum.batching import batches

# On a CPU, one more attention call costs about as much as reading this many padding tokens.
CALL_COST_IN_TOKENS = 96


@dataclass(frozen=True)
class Request:
    """A source and the bounds on its output, which count the start and end tokens."""

    source: Source
    min_length: int
    max_length: int


@dataclass
class Running:
    request: int
    source_tokens: int
    target_tokens: int = 1


@torch.inference_mode()
def generate(model: Bart, requests: Sequence[Request], search: Search, rows: int | None = None) -> list[list[int]]:
    """The best output for each request, from its start token to its end token.

    `rows` is how many beams decode at once, which sets the size of the cache.
    """
    if not requests:
        return []
    device = model.encoder.device
    rows = rows or (32 if device.type == "cpu" else 256)
    slots = min(len(requests), max(1, rows // search.beams))
    sizes = [len(request.source.tokens) for request in requests]
    longest = max(request.max_length for request in requests)
    cache = Cache(model, slots, search.beams, max(sizes), longest)
    beams = Beams(search, model.control, slots, longest, device)

    # By length, so that neighbouring slots can share attention calls.
    waiting = deque(sorted(range(len(requests)), key=lambda index: -sizes[index]))
    running: dict[int, Running] = {}
    outputs: list[list[int]] = [[] for _ in requests]
    while waiting or running:
        free = [slot for slot in range(slots) if slot not in running][: len(waiting)]
        for slot in free:
            index = waiting.popleft()
            running[slot] = Running(index, sizes[index])
            beams.start(slot, requests[index].min_length, requests[index].max_length)
        for batch in batches(free, lambda slot: running[slot].source_tokens, model.encoder.tokens_per_pass):
            cache.fill(batch, [requests[running[slot].request].source for slot in batch])

        groups = plan_groups(running, search.beams, device)
        stepping = [slot for group in groups for slot in range(slots)[group.slots]]
        step(model, cache, beams, groups, torch.tensor(stepping, device=device))

        done = beams.done.tolist()
        for slot in list(running):
            running[slot].target_tokens += 1
            if done[slot]:
                outputs[running.pop(slot).request] = beams.result(slot)
    return outputs


def step(model: Bart, cache: Cache, beams: Beams, groups: Sequence[Group], slots: Tensor) -> None:
    """One token for every beam. It works in place and never reads a tensor on the host."""
    positions = beams.lengths[slots] - 1
    tokens = beams.tokens[slots].take_along_dim(positions[:, None, None], 2)[..., 0]
    states = model.embedding(tokens, positions[:, None]).flatten(0, 1)
    beams.advance(slots, model.decode(states, Step(cache, groups, slots, positions, beams.ancestry[slots])))


def plan_groups(running: Mapping[int, Running], beams: int, device: torch.device) -> list[Group]:
    """Split the running slots into attention calls.

    A CPU pays for every padding token that it reads. A GPU pays for every call, so it makes one,
    idle slots included.
    """
    groups = [Group(slice(slot, slot + 1), at.source_tokens, at.target_tokens) for slot, at in sorted(running.items())]

    def tokens_read(group: Group) -> int:
        return group.size * (group.source_tokens + beams * group.target_tokens)

    merged = groups[:1]
    for right in groups[1:]:
        left = merged[-1]
        both = Group(
            slice(left.slots.start, right.slots.stop),
            max(left.source_tokens, right.source_tokens),
            max(left.target_tokens, right.target_tokens),
        )
        padding = tokens_read(both) - tokens_read(left) - tokens_read(right)
        if device.type != "cpu" or (left.slots.stop == right.slots.start and padding <= CALL_COST_IN_TOKENS):
            merged[-1] = both
        else:
            merged.append(right)
    return merged
