"""What only a real GPU can show: graphs, FlashAttention and cuBLAS's GELU."""

import itertools
import random

import pytest
import torch

from endorsum import Summarizer
from endorsum.bart.beams import Search
from endorsum.bart.precision import prepare
from endorsum.bart.search import generate
from tests import tiny

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
CUDA = torch.device("cuda")


@pytest.mark.parametrize(("beams", "slots"), [(1, 40), (4, 1), (4, 40)])
def test_search_in_fp32_equals_the_cpus(model, beams, slots):
    requests = tiny.random_requests(random.Random(4), 60, voted=True)
    expected = generate(model, requests, Search(beams))
    torch.full((2**26,), torch.nan, device=CUDA)  # what the cache is then made of
    outputs = generate(prepare(model, CUDA, "fp32"), requests, Search(beams), beams * slots, itertools.count())
    assert sum(left != right for left, right in zip(outputs, expected, strict=True)) <= 1  # a tie in fp32


def test_logits_in_bf16_stay_near_the_cpus(model):
    sources = [request.source for request in tiny.random_requests(random.Random(5), 6, voted=True)]
    targets = [source.tokens[:9] for source in sources]
    expected = model.logits(sources, targets)
    logits = prepare(model, CUDA, "bf16").logits(sources, targets)
    assert torch.cosine_similarity(logits.cpu().double(), expected).min() > 0.98


def test_little_free_memory_means_fewer_slots_and_the_same_output(model, monkeypatch):
    requests, model = tiny.random_requests(random.Random(7), 20, voted=True), prepare(model, CUDA, "fp32")
    expected = generate(model, requests, Search())
    monkeypatch.setattr("endorsum.bart.search.SHARE_OF_FREE_GPU_MEMORY", 0)
    assert generate(model, requests, Search()) == expected


def test_repeated_searches_take_no_more_memory(model):
    requests, model = tiny.random_requests(random.Random(8), 40, voted=True), prepare(model, CUDA, "bf16")
    reserved = []
    for _ in range(12):
        generate(model, requests, Search())
        reserved.append(torch.cuda.memory_reserved())
    assert reserved[-1] == reserved[3]


def test_summaries_in_fp32_equal_the_cpus(summarizer, tiny_settings):
    on_gpu = Summarizer(settings=tiny_settings | {"runtime.device": "cuda", "gpu_precision": "fp32"})
    assert on_gpu.summarize(tiny.EVENTS) == summarizer.summarize(tiny.EVENTS)
