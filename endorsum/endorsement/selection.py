"""The sentences that together cover the most weight within a length, as an integer program."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from endorsum.endorsement.coverage import PAIR_WEIGHT, Concepts, Weights

# A bound on the work that, unlike one on time, gives the same answer on any machine.
MOST_NODES = 200
GAP = 0.005


@dataclass
class Choices:
    """Rules over the sentences' places."""

    at_most_one: list[Collection[int]] = field(default_factory=list)
    at_least_one: list[Collection[int]] = field(default_factory=list)
    needs_one_of: list[tuple[int, Collection[int]]] = field(default_factory=list)


def best_cover(sentences: Sequence[Concepts], weights: Weights, length: float, choices: Choices) -> list[int]:
    """The chosen sentences' places, or none if the rules cannot be met."""
    from scipy.optimize import Bounds, LinearConstraint, milp  # a slow import, which only topics need
    from scipy.sparse import coo_array

    gains = list(group_weights(sentences, weights).items())
    count = len(sentences)
    # A row is its coefficients by variable, and the most that they may sum to. Each group has a variable too.
    rows: list[tuple[dict[int, float], float]] = [
        ({place: each.length for place, each in enumerate(sentences)}, length)
    ]
    rows += [({count + number: 1} | dict.fromkeys(holders, -1), 0) for number, (holders, _) in enumerate(gains)]
    rows += [(dict.fromkeys(places, 1), 1) for places in choices.at_most_one]
    rows += [(dict.fromkeys(places, -1), -1) for places in choices.at_least_one]
    rows += [(dict.fromkeys(places, -1.0) | {place: 1}, 0) for place, places in choices.needs_one_of]
    cells = [(value, number, column) for number, (row, _) in enumerate(rows) for column, value in row.items()]
    values, *places = zip(*cells, strict=True)
    matrix = coo_array((values, places), shape=(len(rows), count + len(gains)))
    solution = milp(
        -np.array([0] * count + [gain for _, gain in gains]),
        constraints=LinearConstraint(matrix, ub=[most for _, most in rows]),
        integrality=[1] * count + [0] * len(gains),
        bounds=Bounds(0, 1),
        options={"node_limit": MOST_NODES, "mip_rel_gap": GAP},
    )
    return [] if solution.x is None else np.flatnonzero(solution.x[:count] > 0.5).tolist()


def group_weights(sentences: Sequence[Concepts], weights: Weights) -> dict[tuple[int, ...], float]:
    """Concepts that the same sentences hold stand or fall together, so each such group is one variable."""
    holders = defaultdict[object, list[int]](list)
    for place, each in enumerate(sentences):
        for concept in (*sorted(each.words), *sorted(each.pairs)):
            holders[concept].append(place)
    groups = defaultdict[tuple[int, ...], float](float)
    for held, places in holders.items():
        groups[tuple(places)] += weights.get(held, 0) * (PAIR_WEIGHT if isinstance(held, tuple) else 1)
    return groups
