"""Grouping a night's articles into events: copies first, then blocks of neighbours, then linkage in each block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import vstack

from endorsum.batching import batches
from endorsum.events.blocks import key_matrix, make_blocks, nearest
from endorsum.events.linkage import Block, leaders
from endorsum.events.reunion import reunions
from endorsum.events.sketches import first_copies
from endorsum.events.vectors import Features, count_holders, weigh

# Runs a stage on each item, and yields the results in any order.
Runner = Callable[[Callable[[Any], Iterable[Any]], Sequence[Any]], Iterable[Any]]

ARTICLES_A_TASK = 20_000


def run_here(stage: Callable[[Any], Iterable[Any]], items: Sequence[Any]) -> Iterator[Any]:
    return chain.from_iterable(map(stage, items))


def group(
    features: Sequence[Features], is_settled: np.ndarray, run: Runner = run_here
) -> tuple[np.ndarray, np.ndarray]:
    """For each article, the place of one that stands for its event, and whether it is a copy of an earlier one.

    Earlier nights' articles must come first. One that is in a story `is_settled`, and stands for itself.
    """
    firsts = first_copies(np.concatenate([each.sketches for each in features]))
    is_copy = firsts != np.arange(len(firsts))
    places = np.flatnonzero(~is_copy)
    masks = np.split(~is_copy, np.cumsum([len(each.days) for each in features])[:-1])
    counts = [each.counts[mask] for each, mask in zip(features, masks, strict=True)]
    holders = count_holders(counts)
    vectors = vstack([weigh(each, holders, len(places)) for each in counts], "csr")
    del counts

    run = run if len(places) > ARTICLES_A_TASK else run_here  # less than a task costs to start
    rows = [range(len(places))[first : first + ARTICLES_A_TASK] for first in range(0, len(places), ARTICLES_A_TASK)]
    links = list(run(partial(nearest, key_matrix(vectors)), rows))
    days = np.concatenate([each.days for each in features])[places]
    blocks = (
        Block(places[own], vectors[own], days[own], is_settled[places[own]]) for own in make_blocks(links, len(places))
    )
    clusters, chosen = found = np.tile(np.arange(len(firsts)), (2, 1))
    for own, theirs in run(link_blocks, list(batches(blocks, lambda block: len(block.places), ARTICLES_A_TASK))):
        found[:, own] = theirs
    for members, cluster in reunions(vectors, clusters[places], is_settled[chosen[places]]):
        chosen[places[members]] = chosen[cluster]
    return np.where(is_settled, np.arange(len(firsts)), chosen[firsts]), is_copy


def link_blocks(blocks: Sequence[Block]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    yield np.concatenate([block.places for block in blocks]), np.hstack(list(map(leaders, blocks)))
