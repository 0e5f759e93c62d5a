import random
from itertools import combinations

import pytest

from endorsum.endorsement.coverage import PAIR_WEIGHT
from endorsum.endorsement.selection import GAP, Choices, best_cover
from endorsum.english.trimming import without_asides, without_source
from tests import tiny


@pytest.mark.parametrize("seed", range(10))
def test_the_cover_is_as_good_as_the_best_of_all_subsets(seed):
    rng = random.Random(seed)
    dossier = tiny.dossier(*tiny.TEXTS[:3])
    sentences = [line.concepts for line in rng.sample(dossier.lines, 9)]

    def weight(places):
        words = {word for place in places for word in sentences[place].words}
        pairs = {pair for place in places for pair in sentences[place].pairs}
        return sum(map(dossier.weights.get, words)) + PAIR_WEIGHT * sum(map(dossier.weights.get, pairs))

    def is_allowed(places):
        fits = sum(sentences[place].length for place in places) <= 70
        return fits and not {0, 1} <= places and bool(places & {2, 3}) and (4 not in places or 5 in places)

    chosen = set(best_cover(sentences, dossier.weights, 70, Choices([(0, 1)], [(2, 3)], [(4, [5])])))
    subsets = (set(each) for size in range(1, 10) for each in combinations(range(9), size))
    assert is_allowed(chosen)
    assert weight(chosen) >= (1 - GAP) * max(map(weight, filter(is_allowed, subsets)))


@pytest.mark.parametrize(
    ("sentence", "trimmed"),
    [
        ("But the ferry, which was built in 1998, sank (on Monday).", "The ferry sank."),
        ("Ruth Ilves, 52, was rescued, coast guard officials said Monday.", "Ruth Ilves was rescued."),
        ("The captain was drunk, her rival said.", "The captain was drunk, her rival said."),
        ('"It (the ferry) sank," police said.', '"It (the ferry) sank," police said.'),
    ],
)
def test_trimming(sentence, trimmed):
    assert without_source(without_asides(sentence)) == trimmed
