"""Grouping one block of articles into events, by average linkage.

No one threshold suits both loose topics and tight, similar events. So two groups join if they are nearly as alike as
each is within itself.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

# All chosen on TAC 2009 and ECB+. The likeness between two groups, as a share of that within them:
GROUP_SHARE, NEWCOMER_SHARE, SMALLEST_GROUP = 0.55, 0.45, 3
# Chance makes two articles alike sooner than twenty, so the least likeness falls with the size.
PAIR_LIKENESS, LEAST_LIKENESS, SIZE_POWER = 0.3, 0.03, 0.7
# Articles this far apart count as half as alike.
HALF_DAYS = 365


@dataclass(frozen=True)
class Block:
    """`is_settled` marks the articles that an earlier night put into a story."""

    places: np.ndarray
    vectors: csr_array
    days: np.ndarray
    is_settled: np.ndarray


def likeness_table(block: Block) -> np.ndarray:
    terms, columns = np.unique(block.vectors.indices, return_inverse=True)
    vectors = csr_array((block.vectors.data, columns, block.vectors.indptr), shape=(len(block.places), len(terms) + 1))
    days = block.days.astype(np.float32)
    return (vectors @ vectors.T).toarray() / (1 + np.nan_to_num(abs(days[:, None] - days)) / HALF_DAYS)


def clusters(likeness: np.ndarray) -> np.ndarray:
    """A number for each article, equal within an event."""
    count = len(likeness)
    merges = linkage(squareform(np.clip(1 - likeness, 0, 1), checks=False), "average").tolist()
    sizes, sums, is_cohesive, is_event = [1] * count, [0.0] * count, [True] * count, [True] * count
    for left, right, distance, size in merges:
        one, other, between = int(left), int(right), 1 - distance
        pairs = sum(sizes[each] * (sizes[each] - 1) // 2 for each in (one, other))
        share = GROUP_SHARE if min(sizes[one], sizes[other]) >= SMALLEST_GROUP else NEWCOMER_SHARE
        fits = pairs < 2 or between >= share * (sums[one] + sums[other]) / pairs
        sizes.append(int(size))
        sums.append(sums[one] + sums[other] + between * sizes[one] * sizes[other])
        is_cohesive.append(fits and is_cohesive[one] and is_cohesive[other])
        least = LEAST_LIKENESS + (PAIR_LIKENESS - LEAST_LIKENESS) / (size - 1) ** SIZE_POWER
        is_event.append(is_cohesive[-1] and between >= least)
    labels = list(range(len(sizes)))
    for node in reversed(range(count, len(sizes))):
        if is_event[node] or labels[node] != node:
            for child in merges[node - count][:2]:
                labels[int(child)] = labels[node]
    return np.array(labels[:count])


def leaders(block: Block) -> np.ndarray:
    """For each article, the place of the first of its cluster, and of one whose event it joins: [2, articles].

    The two differ where a cluster holds earlier stories, which keep their articles.
    """
    likeness = likeness_table(block)
    labels, firsts, chosen = clusters(likeness), np.arange(len(likeness)), np.arange(len(likeness))
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        old, new = members[block.is_settled[members]], members[~block.is_settled[members]]
        firsts[members] = members[0]
        chosen[new] = old[likeness[np.ix_(new, old)].argmax(1)] if len(old) else members[0]
    return block.places[np.stack([firsts, chosen])]
