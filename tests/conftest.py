import json
import os

import pytest
import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # before anything imports Triton

from endorsum import Summarizer
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings
from endorsum.distributed import events, job
from endorsum.distributed.request import prepare_request
from endorsum.events.grouping import run_here
from endorsum.terminal import ProgressDisplay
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


@pytest.fixture
def night(tmp_path, tiny_settings, monkeypatch):
    """Runs the job on these records, or on a path, in this process. Nights land in nights/, each after the last."""
    for module in (events, job):
        monkeypatch.setattr(module, "run_tasks", run_here)
    monkeypatch.setattr(job, "run_workers", lambda build, parts, _: run_here(build(), parts))
    monkeypatch.setattr(job.ray, "cluster_resources", lambda: {"CPU": torch.get_num_threads()})

    def night(name, records, settings=None, command="summarize", overwrite=False):
        source = records
        if isinstance(records, list):
            source = tmp_path / f"{name}.jsonl"
            source.write_text("".join(json.dumps(record) + "\n" for record in records))
        nights, settings = tmp_path / "nights", load_settings(overrides=tiny_settings | (settings or {}))
        request = prepare_request(command, str(source), str(nights / name), settings, overwrite, str(nights))
        return job.run_job(request, ProgressDisplay())

    return night
