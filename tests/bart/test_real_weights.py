import pytest
import torch
from transformers import AutoTokenizer, BartForConditionalGeneration

from endorsum.bart import hub
from endorsum.bart.beams import Search
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.precision import prepare
from endorsum.bart.search import generate
from endorsum.bart.tokenizer import Tokenizer
from endorsum.bart.weights import load_bart
from tests import tiny

pytestmark = pytest.mark.real_weights


@pytest.fixture(scope="module")
def files():
    return find_model("facebook/bart-large-cnn")


@pytest.fixture(scope="module")
def exact(files):
    return prepare(load_bart(files), tiny.CPU, "fp32")


@pytest.fixture(scope="module")
def requests(files):
    tokenizer, texts = Tokenizer(files), [tiny.TEXTS[0], " ".join(tiny.TEXTS[3:5]) + " A <mask>, a </s>."]
    sources = [tokenizer.framed(encoding.ids) for encoding in tokenizer.encode(texts)]
    assert sources == AutoTokenizer.from_pretrained(files.folder)(texts, split_special_tokens=True).input_ids
    return [Request(Source(tokens), 56, 142) for tokens in sources]


def test_a_cached_model_needs_no_request(files, monkeypatch):
    monkeypatch.delattr(hub, "hf_hub_download")
    assert find_model("facebook/bart-large-cnn") == files


@pytest.mark.parametrize("beams", [1, 4])
def test_output_equals_transformers(files, exact, requests, beams):
    theirs = BartForConditionalGeneration.from_pretrained(files.folder)
    expected = [tiny.transformers_output(theirs, request, Search(beams)) for request in requests]
    assert generate(exact, requests, Search(beams)) == expected


@torch.inference_mode()
def test_int8_predicts_what_fp32_does(files, exact, requests):
    batch = [request.source for request in requests], generate(exact, requests, Search(1))
    expected = exact.logits(*batch).log_softmax(-1)
    actual = prepare(load_bart(files), tiny.CPU, "int8").logits(*batch).log_softmax(-1)
    assert torch.nn.functional.kl_div(actual, expected, log_target=True, reduction="none").sum(1).median() < 0.005
    assert (actual.argmax(1) == expected.argmax(1)).float().mean() > 0.9
