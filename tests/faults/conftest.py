import json
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from endorsum import Summarizer, storage
from endorsum.bart.hub import FILES
from endorsum.output import tables
from endorsum.storage import locate
from tests import tiny
from tests.servers import Cluster

NOTES = [f"Note {number} says that the ferry is aground." for number in range(20)]  # cheap, and they fill parts
EVENTS = [{"id": f"{n:03}", "articles": [f"Report {n}. {tiny.TEXTS[n % 9]}", *NOTES]} for n in range(96)]


@dataclass
class Work:
    """Twelve parts of events in three files, with a broken line in each, and what an undisturbed run makes of them."""

    settings: dict
    expected: dict

    def put(self, folder, events=EVENTS):
        for number in range(3):
            lines = [*map(json.dumps, events[number::3]), "{broken"]
            storage.publish(locate(f"{folder}/in/{number}.jsonl"), "\n".join(lines).encode())
        return [f"{folder}/in", f"{folder}/out", *(f"--set={key}={value}" for key, value in self.settings.items())]

    def command(self, folder):
        return [sys.executable, "-m", "endorsum", "summarize", *self.put(folder)]

    def parts(self, folder):
        """With the time at which each was written."""
        root = locate(f"{folder}/out/summaries")
        return {name: storage.stamp_of(root / name) for name in storage.matching(root, "*")}

    def files(self, folder, kind):
        root = locate(f"{folder}/out/{kind}")
        return [root / name for name in storage.matching(root, "*")]

    def rows(self, folder, kind):
        return [row for path in self.files(folder, kind) for row in tables.rows(path)]

    def check(self, folder, failed=(), events=EVENTS):
        """Every record is there once, as a reader of the folders sees it. Returns run.json."""
        ids = [event["id"] for event in events]
        summaries = sorted((row["event_id"], row["summary"]) for row in self.rows(folder, "summaries"))
        assert summaries == [(name, self.expected[name]) for name in ids if name not in failed]
        stored = sorted((row["event_id"], len(row["articles"])) for row in self.rows(folder, "events"))
        assert stored == [(name, 21) for name in ids]
        assert len(self.rows(folder, "endorsements")) == 21 * len(summaries)
        lines = [line for path in self.files(folder, "rejected") for line in path.read_bytes().splitlines()]
        assert sorted(json.loads(line)["event_id"] or "" for line in lines) == ["", "", "", *failed]
        assert len(self.files(folder, "digest/events")) == len(summaries)
        assert storage.matching(locate(f"{folder}/out"), ".endorsum-work-*") == {}
        run = json.loads(locate(f"{folder}/out/run.json").read_bytes())
        assert run["counts"].items() >= {"summaries": len(summaries), "failed": len(failed), "rejected": 3}.items()
        return run


@pytest.fixture(scope="package")
def work(tiny_settings):
    summaries = Summarizer(settings=tiny_settings).summarize(EVENTS)
    return Work(tiny_settings, {summary.event_id: summary.text for summary in summaries})


@pytest.fixture(scope="package")
def remote_work(work, s3):
    """With the models in the bucket too."""
    models = {key: value for key, value in work.settings.items() if key.endswith(".model")}
    uris = {key: f"s3://news/models/{Path(folder).name}" for key, folder in models.items()}
    for key, folder in models.items():
        for name in FILES:
            storage.copy(Path(folder, name), locate(uris[key]) / name)
    return Work(work.settings | uris | {"runtime.device": "auto"}, work.expected)


@pytest.fixture
def cluster(s3):
    with closing(Cluster()) as cluster:
        cluster.start_head()
        yield cluster
