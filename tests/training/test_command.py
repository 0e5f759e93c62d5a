"""`endorsum train` on Ray Train."""

import gzip
import json
import sys
from contextlib import closing, suppress

import psutil
import pytest

from endorsum import Summarizer
from endorsum.output import tables
from endorsum.storage import locate, matching, publish, stamp_of
from endorsum.training.folder import ModelFolder
from tests import tiny
from tests.servers import Cluster, finish, start, until

pytest.importorskip("deepspeed")

ARTICLES = [{"id": str(number), "text": f"Report {number}. {text}"} for number, text in enumerate(tiny.TEXTS * 2)]
# As WCEP has them: many articles, empty ones among them, and no id on those that the editor cited.
WCEP = [
    {"id": number, "date": "2026-03-09", "summary": text[:150], "articles": [{"text": text}, {"text": ""}, *ARTICLES]}
    for number, text in enumerate(tiny.TEXTS)
]


@pytest.fixture
def arguments(tiny_settings):
    def arguments(folder, name="model"):
        lines = [*map(json.dumps, WCEP), "{broken", json.dumps({"id": "unsummarized", "articles": ["Some text."]})]
        if not (events := locate(f"{folder}/train.jsonl.gz")).exists():
            publish(events, gzip.compress("\n".join(lines).encode()))
        settings = tiny_settings | {"training.validate_every": 10, "training.learning_rate": "1e-3"}
        settings |= {"training.supported_only": False}
        options = ["--steps=40", "--workers=2", f"--examples={folder}/examples"]
        return [events, f"{folder}/{name}", *options, *(f"--set={key}={value}" for key, value in settings.items())]

    return arguments


def train(arguments):
    return start([sys.executable, "-m", "endorsum", "train", *arguments])


def at_a_checkpoint(job, folder):
    until(lambda: ((state := folder.state()) and state.step) or job.poll() is not None, 300)
    assert job.poll() is None, finish(job)[1]


def trainers(job):
    found = []
    for process in job.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] * ("RayTrainWorker" in " ".join(process.cmdline()))
    return found


def test_from_wcep_to_a_model_past_a_killed_worker(arguments, tmp_path):
    job, folder = train(arguments(tmp_path)), ModelFolder(tmp_path / "model")
    at_a_checkpoint(job, folder)
    [example] = [row for row in tables.rows(folder.examples) if row["event_id"] == "0"]
    workers = trainers(job)
    addresses = {each.laddr.ip.removeprefix("::ffff:") for worker in workers for each in worker.net_connections()}
    workers[1].kill()
    status, log = finish(job)
    assert status == 0, log
    assert addresses <= {"127.0.0.1", "::1"}
    assert all(part in log for part in ("Trained 40 of 40 steps on 8 examples", "tokens/s", "line 10: not one JSON"))
    assert "not one JSON" in folder.rejected.read_text()
    state = folder.state()
    assert len(state.losses) == 40
    assert state.best[1] < state.validations[0][1]

    summarizer = Summarizer(settings={"input.max_articles": 10, "check.model": None}, model=folder.root)
    summary = summarizer.summarize(WCEP[0])
    assert (len(summary.article_ids), summary.article_ids[0].isdigit()) == (10, False)
    assert summarizer.pipeline.models.abstractor.tokenizer.decode(example["tokens"]) == summary.pseudo_document


@pytest.mark.parametrize("command", ["summarize", "events"])
def test_an_adapter_learns_from_a_night_and_keeps_none_of_its_text(night, tiny_settings, tmp_path, command):
    output = night("monday", tiny.EVENTS, command=command).store.root
    settings = tiny_settings | {"training.parameters": "adapter"}
    options = [f"--set={key}={value}" for key, value in settings.items()]
    status, log = finish(train([output, tmp_path / "model", "--steps=2", *options]))
    assert status == 0, log
    assert ("Summarizing" in log) == (command == "events")
    left = {path.relative_to(tmp_path / "model").parts[:2] for path in (tmp_path / "model").rglob("*.*")}
    assert {"/".join(parts) for parts in left} == {
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "training/rejected.jsonl",
        "training/state.json",
        "training/tensorboard",
    }
    assert Summarizer(settings={"check.model": None}, model=tmp_path / "model").summarize(tiny.EVENTS[0]).text


@pytest.mark.thorough
def test_a_killed_worker_or_driver_changes_no_loss(arguments, tmp_path):
    assert finish(train(arguments(tmp_path, "whole")))[0] == 0
    stored = {name: stamp_of(tmp_path / name) for name in matching(tmp_path, "examples/*/endorsements/*")}
    for victim in ("worker", "driver"):
        job, folder = train(arguments(tmp_path, victim)), ModelFolder(tmp_path / victim)
        at_a_checkpoint(job, folder)
        (job if victim == "driver" else trainers(job)[0]).kill()
        assert "Summarizing" not in finish(job)[1]
        assert folder.state().finished == (victim == "worker")
        if victim == "driver":
            assert finish(train(arguments(tmp_path, victim)))[0] == 0
        assert folder.state() == ModelFolder(tmp_path / "whole").state()
    assert stored == {name: stamp_of(tmp_path / name) for name in stored} != {}


@pytest.mark.thorough
def test_two_nodes_train_through_a_bucket(arguments, bucket):
    with closing(Cluster({"GLOO_SOCKET_IFNAME": "lo"})) as cluster:
        cluster.start_head()
        for name in "ab":
            cluster.join(name)
        status, log = finish(cluster.submit("train", *arguments(bucket), f"--validation={bucket}/train.jsonl.gz"))
    assert status == 0, log
    assert "Loss on 9 validation examples" in log
    assert Summarizer(settings={"check.model": None}, model=f"{bucket}/model").summarize(tiny.EVENTS[0]).text
