import json
import os
import uuid

import pytest
import torch

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # before anything imports Triton

from endorsum import Summarizer
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings
from tests import tiny
from tests.servers import S3Server


@pytest.fixture(scope="session")
def tiny_bart(tmp_path_factory):
    return tiny.save(tiny.random_bart(0), tmp_path_factory.mktemp("bart"))


@pytest.fixture(scope="session")
def tiny_aligner(tmp_path_factory):
    return tiny.save(tiny.random_encoder("roberta"), tmp_path_factory.mktemp("aligner"))


@pytest.fixture(scope="session")
def tiny_check(tmp_path_factory):
    return tiny.save(tiny.random_check(), tmp_path_factory.mktemp("check"))


@pytest.fixture(scope="session")
def tokenizer(tiny_bart):
    return Tokenizer(find_model(tiny_bart))


@pytest.fixture(scope="session")
def tiny_settings(tiny_bart, tiny_aligner, tiny_check):
    return {
        "synopsis.model": tiny_bart,
        "synopsis.precision": "fp32",
        "synopsis.min_tokens": 10,
        "synopsis.max_tokens": 30,
        "alignment.model": tiny_aligner,
        "alignment.precision": "fp32",
        "abstractor.model": tiny_bart,
        "abstractor.precision": "fp32",
        "check.model": tiny_check,
        "check.precision": "fp32",
        "runtime.device": "cpu",
    }


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, S3Server(tmp_path_factory.mktemp("s3")) as server:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in server.environment.items():
            patch.setenv(name, value)
        server.start()
        yield server


@pytest.fixture
def bucket(s3):
    """The URI of an empty folder."""
    return f"s3://news/{uuid.uuid4().hex}"


@pytest.fixture
def summarizer(tiny_settings):
    return Summarizer(settings=tiny_settings)


@pytest.fixture
def night(tmp_path, tiny_settings, monkeypatch):
    """Runs the job on these records, or on a path, in this process. Nights land in nights/, each after the last."""
    # Imported here, so that the engine's tests run on a machine without Ray.
    from endorsum.distributed import events, job, metrics, nodes
    from endorsum.distributed.request import prepare_request
    from endorsum.events.grouping import run_here
    from endorsum.terminal import ProgressDisplay

    for module in (events, job):
        monkeypatch.setattr(module, "run_tasks", run_here)
    monkeypatch.setattr(job, "run_workers", lambda build, parts, _: run_here(build("here"), parts))
    monkeypatch.setattr(nodes, "alive", lambda: {"here": {"CPU": torch.get_num_threads()}})

    def night(name, records, settings=None, command="summarize", overwrite=False, nights=tmp_path / "nights"):
        source = records
        if isinstance(records, list):
            source = tmp_path / f"{name}.jsonl"
            source.write_text("".join(json.dumps(record) + "\n" for record in records))
        settings = load_settings(overrides=tiny_settings | (settings or {}))
        request = prepare_request(command, str(source), f"{nights}/{name}", settings, overwrite, str(nights))
        return job.run_job(request, metrics.Metered(ProgressDisplay()))

    return night
