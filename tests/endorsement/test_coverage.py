import random

import pytest

from endorsum.endorsement.coverage import Coverage
from tests import tiny


@pytest.mark.parametrize("seed", range(5))
def test_the_lazy_order_equals_choosing_afresh_each_time(seed):
    rng = random.Random(seed)
    dossier = tiny.dossier(*rng.sample(tiny.TEXTS, 5))
    coverage, left = Coverage(dossier.weights), [line.concepts for line in dossier.lines]
    sentences = list(left)
    for place in coverage.by_gain(sentences):
        assert coverage.gain(sentences[place]) == pytest.approx(max(map(coverage.gain, left)))
        left.remove(sentences[place])
        if rng.random() < 0.5:
            coverage.add(sentences[place])
    assert left == []
