import pytest
import torch

from endorsum.bart.beams import Search
from endorsum.bart.cpu import tiles
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.precision import prepare
from endorsum.bart.search import generate
from endorsum.bart.weights import load_bart
from tests import tiny

needs_avx2 = pytest.mark.skipif(not tiles.AVAILABLE, reason="needs an x86 CPU")


@needs_avx2
@pytest.mark.parametrize("trained_in_fp16", [False, True])
def test_fp32_stores_16_bits_only_where_nothing_is_lost(tmp_path, trained_in_fp16):
    theirs = tiny.random_bart(0)
    files = find_model(tiny.save(theirs.half() if trained_in_fp16 else theirs, tmp_path))
    prepared = prepare(load_bart(files), tiny.CPU, "fp32")
    assert prepared.head.weights[0].itemsize == (2 if trained_in_fp16 else 4)
    batch = [Source([0, 8, 9, 2])], [[2, 0, 8]]
    torch.testing.assert_close(prepared.logits(*batch), load_bart(files).logits(*batch), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("precision", ["int8", "bf16"])
def test_low_precision_stays_near_fp32_and_generates(tiny_bart, precision):
    source = Source([0, 8, 9, 10, 2], [0, 1, 2, 0, 0], (0.8, 0.1, 0.1))
    exact = load_bart(find_model(tiny_bart)).logits([source], [[2, 0, 8]])
    model = prepare(load_bart(find_model(tiny_bart)), tiny.CPU, precision)
    assert torch.cosine_similarity(model.logits([source], [[2, 0, 8]]).float(), exact).min() > 0.98
    assert len(generate(model, [Request(source, 12, 12)], Search())[0]) == 12
