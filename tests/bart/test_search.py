import random

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from endorsum.bart import search as search_module
from endorsum.bart.beams import Beams, Search, block_repeats
from endorsum.bart.cache import Cache, Group
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.search import Request, generate, plan_groups, step
from endorsum.bart.weights import load_bart
from tests import tiny

LAMBDAS = (0.5, 0.2, 0.3)


def random_requests(rng, count, vocabulary=tiny.VOCABULARY, voted=False):
    requests = []
    for _ in range(count):
        tokens = tiny.random_tokens(rng, vocabulary, longest=rng.choice([20, 300]))
        source = Source(tokens, [rng.randint(0, 3) for _ in tokens], LAMBDAS) if voted else Source(tokens)
        shortest = rng.randint(0, 12)
        requests.append(Request(source, shortest, shortest + rng.randint(4, 25)))
    return requests


@pytest.fixture(params=["shared projection", "a projection per level"])
def model(request, tiny_bart):
    model = load_bart(find_model(tiny_bart))
    if request.param == "a projection per level":
        model.separate_projections(LAMBDAS)
        torch.manual_seed(0)
        for layer in model.layers:
            layer.cross_out.weight.data += 0.1 * torch.randn_like(layer.cross_out.weight)
    return model.double()  # so that no rounding tie decides a comparison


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


def test_one_call_over_all_slots_as_on_a_gpu_gives_the_same_output(model, monkeypatch):
    requests = random_requests(random.Random(2), 14, voted=True)
    expected = generate(model, requests, Search(), rows=24)
    monkeypatch.setattr(
        search_module, "plan_groups", lambda running, beams, _: plan_groups(running, beams, torch.device("cuda"))
    )
    assert generate(model, requests, Search(), rows=24) == expected


def test_cached_logits_equal_uncached_on_every_beam(model, monkeypatch):
    request = Request(random_requests(random.Random(3), 1, voted=True)[0].source, 15, 20)
    advance, compared = Beams.advance, []

    def checked_advance(beams, slots, logits):
        prefixes = beams.tokens[0, :, : beams.lengths[0]].tolist()
        uncached = model([request.source] * 4, prefixes).unflatten(0, (4, -1))[:, -1]
        torch.testing.assert_close(logits, uncached, atol=1e-3, rtol=1e-3)
        compared.append(len(set(map(tuple, prefixes))))
        advance(beams, slots, logits)

    monkeypatch.setattr(Beams, "advance", checked_advance)
    generate(model, [request], Search(4))
    assert compared.count(4) > 10


def test_a_finished_source_frees_its_slot(tiny_bart, monkeypatch):
    steps = []
    monkeypatch.setattr(search_module, "step", lambda *arguments: steps.append(step(*arguments)))
    source = Source([0, 7, 2])
    generate(
        load_bart(find_model(tiny_bart)), [Request(source, 41, 41)] + [Request(source, 11, 11)] * 4, Search(1), rows=2
    )
    assert len(steps) == 40


@torch.inference_mode()
def test_a_step_stays_in_place_and_never_asks_the_device_for_a_value(model):
    class Recorder(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
            operators.add(operator.__name__.partition(".")[0])
            return operator(*args, **(kwargs or {}))

    def addresses():
        return [
            value.data_ptr() for holder in (cache, beams) for value in vars(holder).values() if torch.is_tensor(value)
        ]

    cache, beams, operators = Cache(model, 2, 4, 8, 10), Beams(Search(), model.control, 2, 10, tiny.CPU), set()
    cache.fill([0, 1], [Source([0, 5, 2]), Source([0, 6, 7, 2])])
    for slot in (0, 1):
        beams.start(slot, 4, 10)
    before = addresses()
    with Recorder():
        for _ in range(3):
            step(model, cache, beams, [Group(slice(0, 2), 8, 10)], torch.arange(2))
    assert beams.lengths.tolist() == [4, 4]
    assert addresses() == before
    assert "topk" in operators
    assert not operators & {"_local_scalar_dense", "item", "is_nonzero", "nonzero", "masked_select"}


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_blocking_equals_a_plain_loop(size):
    tokens = torch.randint(3, (30, 2, 16), generator=torch.Generator().manual_seed(size))
    lengths = torch.arange(30) % 15 + 1
    scores = torch.zeros(30, 2, 3)
    block_repeats(scores, tokens, lengths, size)
    for slot, length in enumerate(lengths.tolist()):
        for beam in range(2):
            said = tokens[slot, beam, :length].tolist()
            ngrams = [said[start : start + size] for start in range(length - size + 1)]
            blocked = [[*said, token][-size:] in ngrams for token in range(3)]
            assert scores[slot, beam].isinf().tolist() == blocked


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_equals_cpu(model):
    requests = random_requests(random.Random(4), 12, voted=True)
    expected = generate(model, requests, Search(), rows=16)
    assert generate(model.cuda(), requests, Search(), rows=16) == expected
