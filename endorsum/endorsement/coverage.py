"""Concepts weighed by how many sources hold them, and picking the sentences that cover the most, each concept once."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import chain, pairwise, repeat
from math import fsum

from endorsum.text import FUNCTION_WORDS, WORD, stem, word_count

# Chosen on TAC 2009.
LENGTH_POWER, PAIR_WEIGHT, OWN_DISCOUNT = 0.8, 2.0, 0.9


@dataclass(frozen=True)
class Concepts:
    """A text's stemmed content words, its pairs of neighbours that hold one, and its length in words."""

    words: frozenset[str]
    pairs: frozenset[tuple[str, str]]
    length: int

    @classmethod
    def of(cls, text: str) -> "Concepts":
        stems = list(map(stem, WORD.findall(text.casefold())))
        pairs = frozenset(pair for pair in pairwise(stems) if not FUNCTION_WORDS.issuperset(pair))
        return cls(frozenset(stems) - FUNCTION_WORDS, pairs, word_count(text))


Weights = Mapping[object, float]


def concept_weights(holders: Iterable[tuple[Sequence[Sequence[Concepts]], float]]) -> Weights:
    """A holder is an article's parts and the trust in it. Each part that has a concept adds that trust to it.

    Most of what its keenest holder adds is taken off again: a fact counts for being told by others too.
    """
    weights: dict[object, float] = defaultdict(float)
    own: dict[object, float] = defaultdict(float)
    for parts, trust in holders:
        held = (set().union(*(kind for each in part for kind in (each.words, each.pairs))) for part in parts)
        for concept, count in Counter(chain.from_iterable(held)).items():
            weights[concept] += count * trust
            own[concept] = max(own[concept], count * min(trust, 1))
    return {concept: weight - OWN_DISCOUNT * own[concept] for concept, weight in weights.items()}


class Coverage:
    def __init__(self, weights: Weights, length_power: float = LENGTH_POWER) -> None:
        self.weights, self.length_power = weights, length_power
        self.words: set[str] = set()
        self.pairs: set[tuple[str, str]] = set()

    def gain(self, concepts: Concepts) -> float:
        """The weight of what is new in a sentence, for its length."""
        words, pairs = (
            fsum(map(self.weights.get, new, repeat(0)))  # exact, so that the order of a set never decides a tie
            for new in (concepts.words - self.words, concepts.pairs - self.pairs)
        )
        return (words + PAIR_WEIGHT * pairs) / concepts.length**self.length_power

    def repeats(self, concepts: Concepts, share: float) -> bool:
        return len(concepts.words & self.words) >= share * len(concepts.words)

    def add(self, concepts: Concepts) -> None:
        self.words |= concepts.words
        self.pairs |= concepts.pairs

    def by_gain(self, sentences: Sequence[Concepts]) -> Iterator[int]:
        """The place of each sentence, always that of the highest gain over what has been added by then."""
        heap = sorted((-self.gain(concepts), place) for place, concepts in enumerate(sentences))
        while heap:
            _, place = heappop(heap)
            entry = -self.gain(sentences[place]), place
            if heap and entry > heap[0]:  # gains only fall, so the others' old ones are upper bounds
                heappush(heap, entry)
            else:
                yield place
