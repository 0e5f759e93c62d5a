"""Which event each spooled article is in, and which part each event. The same input always gives the same plan."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise, repeat

import numpy as np

from endorsum.batching import batches
from endorsum.events.grouping import Runner, group
from endorsum.records import Rejection
from endorsum.staging.reading import Index, Label
from endorsum.staging.spool import Chunk
from endorsum.text import digest

# A small run gets small parts, so that little is redone after a crash; a large one gets few files.
# Sizes count articles, and each event once more for its summary.
SMALLEST_PART, LARGEST_PART, PARTS_WANTED = 192, 8192, 64
LONG_ARTICLE = 2**15  # characters, for which an article counts once more
LEFT_OUT = -1


@dataclass(frozen=True)
class Plan:
    """Events are numbered in the order of their parts. It is stored as JSON."""

    event_ids: list[str]
    part_ends: list[int]
    chunks: list[Chunk]
    events: list[list[int]]  # for each chunk, the event of each entry
    rejected: int

    def parts(self) -> list[range]:
        return [range(*ends) for ends in pairwise([0, *self.part_ends])]

    def hands(self) -> Iterator[tuple[Chunk, np.ndarray, dict[int, np.ndarray]]]:
        """Each chunk, its entries' events, and its rows by part."""
        for (task, number), listed in zip(self.chunks, self.events, strict=True):
            events = np.array(listed)
            parts = np.where(events == LEFT_OUT, LEFT_OUT, np.searchsorted(self.part_ends, events, "right"))
            order = np.argsort(parts, kind="stable")
            groups = np.split(order, np.flatnonzero(np.diff(parts[order])) + 1)
            yield (task, number), events, {int(parts[rows[0]]): rows for rows in groups if parts[rows[0]] != LEFT_OUT}


def make_plan(indexes: Sequence[Index], rejected: int, run: Runner) -> tuple[Plan, list[Rejection]]:
    """The night before's chunks must come first. Also returns the events that repeat an id."""
    labels = list(chain.from_iterable(repeat(*each) for index in indexes for each in index.runs))
    repeats = repeated_events(indexes)
    names = [None if label.place in repeats else label.event_id for label in labels]
    is_news = np.array([not label.is_earlier for label in labels])
    if loose := [place for place, label in enumerate(labels) if not label.by_user]:
        found, is_copy = find_events(indexes, [labels[place] for place in loose], set(names), run)
        for place, name in zip(loose, found, strict=True):
            names[place] = name
        is_news[loose] &= ~is_copy

    members: dict[str | None, list[int]] = defaultdict(list)
    for place, name in enumerate(names):
        members[name].append(place)
    members.pop(None, None)
    weights = [1 + length // LONG_ARTICLE for index in indexes for length in index.lengths]
    sizes = {name: sum(weights[place] for place in own) + 1 for name, own in members.items()}
    busy = {name for name, own in members.items() if is_news[own].any() and (len(own) > 1 or labels[own[0]].by_user)}
    parts = fill_parts(sizes, busy)
    numbers = {name: number for number, name in enumerate(chain.from_iterable(parts))}
    events = [numbers.get(name, LEFT_OUT) for name in names]
    ends = accumulate((len(index.lengths) for index in indexes), initial=0)
    plan = Plan(
        list(map(str, numbers)),
        list(accumulate(map(len, parts))),
        [index.chunk for index in indexes],
        [events[start:end] for start, end in pairwise(ends)],
        rejected + len(repeats),
    )
    return plan, list(repeats.values())


def fill_parts(sizes: Mapping[str | None, int], busy: set[str | None]) -> list[list[str | None]]:
    """`busy` is a guess at the events that need the models. The parts of the others can be large."""
    limit = min(max(sum(sizes[name] for name in busy) // PARTS_WANTED, SMALLEST_PART), LARGEST_PART)
    return [
        *batches((name for name in sizes if name in busy), sizes.__getitem__, limit),
        *batches((name for name in sizes if name not in busy), sizes.__getitem__, LARGEST_PART),
    ]


def repeated_events(indexes: Sequence[Index]) -> dict[tuple[str, str] | None, Rejection]:
    firsts: dict[str | None, tuple[str, str]] = {}
    repeats: dict[tuple[str, str] | None, Rejection] = {}
    for label in (label for index in indexes for label, _ in index.runs):
        if label.place and (first := firsts.setdefault(label.event_id, label.place)) != label.place:
            reason = f"this event id was already used at {', '.join(first)}"
            repeats[label.place] = Rejection(*label.place, reason, label.event_id)
    return repeats


def find_events(
    indexes: Sequence[Index], labels: Sequence[Label], used: set[str | None], run: Runner
) -> tuple[list[str | None], np.ndarray]:
    """The event id of each article that the user did not group, and whether it is a copy.

    An announced story keeps its articles and its id. Other earlier articles are grouped afresh, and pass on their id.
    """
    features = [index.features for index in indexes]
    leaders, is_copy = group(features, np.array([label.is_announced for label in labels]), run)
    sketches, taken = np.concatenate([each.sketches for each in features]), set[str | None]()
    names: dict[int, str | None] = {}
    for leader in dict.fromkeys(leaders.tolist()):
        label, name = labels[leader], labels[leader].event_id
        if not label.is_announced and (name is None or name in taken):
            name = digest(sketches[leader].tobytes().hex())
            while name in taken or name in used:
                name = digest(name)
        taken.add(name)
        names[leader] = name
    return [names[leader] for leader in leaders.tolist()], is_copy
