"""Continuous batching: sources wait for a slot, and a finished one frees its slot at once."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from endorsum.bart.beams import Beams, Search
from endorsum.bart.cache import Cache, Group, Step
from endorsum.bart.model import Bart, Source
from endorsum.bart.streams import run_streams
from endorsum.batching import batches

# On a CPU, one more attention call costs about as much as reading this many padding tokens.
CALL_COST_IN_TOKENS = 96
# With fewer rows, a step waits on the weights, and a second stream would only read them twice.
ROWS_FOR_A_STREAM = 16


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


def generate(model: Bart, requests: Sequence[Request], search: Search, rows: int | None = None) -> list[list[int]]:
    """The best output for each request, from its start token to its end token.

    `rows` is how many beams decode at once, which sets the size of the cache.
    """
    on_cpu = model.encoder.device.type == "cpu"
    rows = rows or (48 if on_cpu else 256)
    # By length, so that neighbouring slots can share attention calls.
    order = sorted(range(len(requests)), key=lambda index: -len(requests[index].source.tokens))
    wide = min(rows, len(requests) * search.beams) >= 2 * ROWS_FOR_A_STREAM
    streams = 2 if on_cpu and wide and torch.get_num_threads() > 1 else 1
    # Dealt 0 1 1 0, which evens out the lengths.
    shares = [[at for rank, at in enumerate(order) if (rank + 1) // 2 % streams == stream] for stream in range(streams)]
    outputs: list[list[int]] = [[] for _ in requests]
    run_streams([steps(model, requests, deque(share), search, rows // streams, outputs) for share in shares if share])
    return outputs


@torch.inference_mode()
def steps(
    model: Bart, requests: Sequence[Request], waiting: deque[int], search: Search, rows: int, outputs: list[list[int]]
) -> Iterator[None]:
    """Search the `waiting` requests into `outputs`, pausing after every step."""
    device = model.encoder.device
    slots = min(len(waiting), max(1, rows // search.beams))
    sizes = {index: len(requests[index].source.tokens) for index in waiting}
    longest = max(requests[index].max_length for index in waiting)
    cache = Cache(model, slots, search.beams, max(sizes.values()), longest)
    beams = Beams(search, model.control, slots, longest, device)

    running: dict[int, Running] = {}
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
        yield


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
