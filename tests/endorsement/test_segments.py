import random

import pytest
import torch

from endorsum.endorsement.segments import CELLS_AT_ONCE, best_runs


def brute_force(tenths, lengths, delta, min_tokens):
    runs, first = [], 0
    for length in lengths:
        for synopsis in range(len(tenths[0])):
            spans = [(start, end) for end in range(first, first + length + 1) for start in range(end, first - 1, -1)]
            start, end = max(spans, key=lambda span: sum(row[synopsis] - delta for row in tenths[span[0] : span[1]]))
            if end - start >= min_tokens:
                runs.append([synopsis, start, end])
        first += length
    return runs


def test_the_papers_example():
    scores = torch.tensor([[0.2], [0.3], [-0.1], [0.4], [-0.5]])
    assert best_runs(scores, [5], delta=0, min_tokens=4).tolist() == [[0, 0, 4]]
    assert best_runs(scores, [5], delta=0, min_tokens=5).tolist() == []


@pytest.mark.parametrize("seed", range(40))
def test_segments_equal_brute_force(seed, monkeypatch):
    monkeypatch.setitem(CELLS_AT_ONCE, "cpu", 2000)
    rng = random.Random(seed)
    values, delta = ([0, 10, 10, 10], 8) if seed % 2 else (range(11), 5)  # hard and soft, both full of ties
    lengths = [rng.randint(0, 20) for _ in range(6 if seed else 300)]
    tenths = [[rng.choice(values) for _ in range(3)] for _ in range(sum(lengths))]
    min_tokens = rng.choice([1, 5])
    assert best_runs(torch.tensor(tenths) / 10, lengths, delta / 10, min_tokens).tolist() == brute_force(
        tenths, lengths, delta, min_tokens
    )
