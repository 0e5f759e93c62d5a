import os

import pytest
import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # before anything imports Triton

from endorsum import Summarizer
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from tests import tiny


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    return tiny.save(tiny.random_bart(0), tmp_path_factory.mktemp("bart"))


@pytest.fixture(scope="session")
def tiny_aligner(tmp_path_factory):
    return tiny.save(tiny.random_encoder("roberta"), tmp_path_factory.mktemp("aligner"))


@pytest.fixture(scope="session")
def tokenizer(tiny_bart):
    return Tokenizer(find_model(tiny_bart))


@pytest.fixture(scope="session")
def tiny_settings(tiny_bart, tiny_aligner):
    return {
        "synopsis.model": tiny_bart,
        "synopsis.precision": "fp32",
        "synopsis.min_tokens": 10,
        "synopsis.max_tokens": 30,
        "alignment.model": tiny_aligner,
        "abstractor.model": tiny_bart,
        "abstractor.precision": "fp32",
        "runtime.device": "cpu",
    }


@pytest.fixture
def summarizer(tiny_settings):
    return Summarizer(settings=tiny_settings)
