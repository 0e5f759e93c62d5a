import random

import pytest
import torch

from endorsum.bart.beams import Beams, Search, best_tokens, repeating_tokens
from endorsum.bart.decoder import Decoder, Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.search import generate, generate_beams
from endorsum.bart.weights import load_bart
from tests import tiny
from tests.tiny import random_requests


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "search", [Search(1, 3), Search(1, 0), Search(4, 3, 2.0), Search(2, 2, 1.0), Search(5, 0, 0.0)], ids=str
)
def test_output_equals_transformers(tmp_path, seed, search):
    # A small vocabulary makes repeats, and so their blocking, common.
    theirs = tiny.random_bart(seed, vocabulary=40, end_bias=seed)
    ours = load_bart(find_model(tiny.save(theirs, tmp_path)))
    requests = random_requests(random.Random(seed), 10, vocabulary=40)
    expected = [tiny.transformers_output(theirs, request, search) for request in requests]
    outputs = generate(ours, requests, search, rows=3 * search.beams)
    assert len({tuple(output) for output in expected}) > 5

    # Among thousands of choices, two beams can tie to within fp32's rounding. Then fp64 must settle it.
    tied = [request for request, left, right in zip(requests, outputs, expected, strict=True) if left != right]
    assert len(tied) <= 1
    assert generate(ours.double(), tied, search) == [
        tiny.transformers_output(theirs.double(), each, search) for each in tied
    ]


@pytest.mark.parametrize("beams", [1, 4])
@pytest.mark.parametrize("slots", [3, 12])
def test_batched_equals_single_with_other_votes_in_each_row(model, beams, slots):
    requests = random_requests(random.Random(1), 12, voted=True)
    singles = [generate(model, [request], Search(beams))[0] for request in requests]
    assert generate(model, requests, Search(beams), rows=slots * beams) == singles
    unvoted = [Request(Source(each.source.tokens), each.min_length, each.max_length) for each in requests]
    assert generate(model, unvoted, Search(beams)) != singles


def test_cached_logits_equal_uncached_on_every_beam(model, monkeypatch):
    request = Request(random_requests(random.Random(3), 1, voted=True)[0].source, 15, 20)
    advance, compared = Beams.advance, []

    def checked_advance(beams, slots, logits):
        prefixes = beams.tokens[0, :, : beams.lengths[0]].tolist()
        uncached = model.logits([request.source] * 4, prefixes).unflatten(0, (4, -1))[:, -1]
        torch.testing.assert_close(logits, uncached, atol=1e-3, rtol=1e-3)
        compared.append(len(set(map(tuple, prefixes))))
        advance(beams, slots, logits)

    monkeypatch.setattr(Beams, "advance", checked_advance)
    generate(model, [request], Search(4))
    assert compared.count(4) > 10


def test_a_finished_source_frees_its_slot(tiny_bart, monkeypatch):
    step, steps = Decoder.step, []
    monkeypatch.setattr(Decoder, "step", lambda *arguments: steps.append(step(*arguments)))
    source = Source([0, 7, 2])
    generate(
        load_bart(find_model(tiny_bart)), [Request(source, 41, 41)] + [Request(source, 11, 11)] * 4, Search(1), rows=2
    )
    assert len(steps) == 40


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_blocking_equals_a_plain_loop(size):
    tokens = torch.randint(3, (30, 2, 16), generator=torch.Generator().manual_seed(size))
    lengths = torch.arange(30) % 15 + 1
    scores, ranked = best_tokens(torch.zeros(60, 3), repeating_tokens(tokens, lengths, size).flatten(0, 1), 3)
    scores = scores.gather(1, ranked.argsort(1)).view(30, 2, 3)
    for slot, length in enumerate(lengths.tolist()):
        for beam in range(2):
            said = tokens[slot, beam, :length].tolist()
            ngrams = [said[start : start + size] for start in range(length - size + 1)]
            blocked = [[*said, token][-size:] in ngrams for token in range(3)]
            assert scores[slot, beam].isinf().tolist() == blocked


@pytest.mark.parametrize("seed", range(3))
def test_the_other_beams_equal_transformers_too(tmp_path, seed):
    theirs = tiny.random_bart(seed, vocabulary=40, end_bias=seed)
    ours = load_bart(find_model(tiny.save(theirs, tmp_path))).double()
    requests = random_requests(random.Random(seed), 4, vocabulary=40)
    for request, beams in zip(requests, generate_beams(ours, requests, Search(3)), strict=True):
        expected = tiny.transformers_outputs(theirs.double(), request, Search(3), count=3)
        assert beams == [tokens[: tokens.index(2, 1) + 1] for tokens in expected]
