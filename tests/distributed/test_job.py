"""The command as users run it, on a real local Ray with tiny models."""

import gzip
import ipaddress
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
import yaml

from endorsum import Summarizer
from tests import crawl, tiny

NOTES = [f"Note {number} says that the ferry is aground." for number in range(20)]  # cheap, and they fill parts
EVENTS = [{"id": f"{n:03}", "articles": [f"Report {n}. {tiny.TEXTS[n % 9]}", *NOTES]} for n in range(40)]


@pytest.fixture(scope="module")
def command(tmp_path_factory, tiny_settings):
    folder = tmp_path_factory.mktemp("job")
    (folder / "tiny.yaml").write_text(yaml.safe_dump(tiny_settings))
    (folder / "input").mkdir()
    lines = [json.dumps(event) for event in EVENTS]
    (folder / "input" / "a.jsonl").write_text("\n".join([*lines[:30], "{broken", '{"articles": [""]}']))
    (folder / "input" / "b.jsonl.gz").write_bytes(gzip.compress("\n".join([lines[7], *lines[30:]]).encode()))

    def command(output, *options, source=folder / "input"):
        return [
            sys.executable,
            "-m",
            "endorsum",
            "summarize",
            source,
            output,
            "--config",
            folder / "tiny.yaml",
            *options,
        ]

    return command


def run(arguments):
    return subprocess.run(arguments, capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="module")
def finished(command, tmp_path_factory):
    output = tmp_path_factory.mktemp("output")
    result = run(command(output))
    assert result.returncode == 0, result.stderr
    return output, result


def table(output, folder):
    return pq.read_table(output / folder).to_pylist()


def stamps(output):
    return {path: path.stat().st_mtime_ns for path in output.glob("[!.]*/*-*")}


def test_the_job_writes_what_the_summarizer_returns(finished, tiny_settings):
    output, result = finished
    expected = Summarizer(settings=tiny_settings).summarize(EVENTS)
    assert [(row["event_id"], row["summary"], row["article_ids"]) for row in table(output, "summaries")] == [
        (summary.event_id, summary.text, summary.article_ids) for summary in expected
    ]
    assert [
        (row["synopsis"], [tuple(each.values()) for each in row["segments"]]) for row in table(output, "endorsements")
    ] == [
        (each.synopsis and each.synopsis.text, each.segments) for summary in expected for each in summary.endorsements
    ]
    assert [[each["text"] for each in row["articles"]] for row in table(output, "events")] == [
        e["articles"] for e in EVENTS
    ]
    assert "Summarized 40 of 40 events" in result.stdout
    assert "Summarizing events: 40/40" in result.stderr


def test_every_record_is_accounted_for(finished):
    output, _ = finished
    record = json.loads((output / "run.json").read_text())
    assert record["counts"].items() >= {"events": 40, "articles": 840, "summaries": 40, "rejected": 3}.items()
    assert {output / part for part in record["parts"]} == set(stamps(output))
    assert {"reading", "synopses", "endorsement", "abstractor"} <= set(record["seconds"])
    rejected = [
        json.loads(line) for path in sorted(output.glob("rejected/*")) for line in path.read_text().splitlines()
    ]
    assert [(Path(each["source"]).name, each["where"]) for each in rejected] == [
        ("a.jsonl", "line 31"),
        ("a.jsonl", "line 32, article 1"),
        ("b.jsonl.gz", "line 1"),
    ]


def test_other_settings_are_refused_until_overwrite(command, finished, tmp_path):
    output = shutil.copytree(finished[0], tmp_path / "output")
    before = stamps(output)
    refused = run(command(output, "--words", "30"))
    assert (refused.returncode, stamps(output)) == (1, before)
    assert "--overwrite" in refused.stderr
    assert run(command(output, "--overwrite", source=tiny.EXAMPLES)).returncode == 0
    assert [row["event_id"] for row in table(output, "summaries")] == ["ferry", "bridge", "fossil"]


def test_nothing_readable_fails_and_destroys_nothing(command, finished, tmp_path):
    output = shutil.copytree(finished[0], tmp_path / "output")
    before = stamps(output)
    (tmp_path / "bad.jsonl").write_text("{broken\n")
    result = run(command(output, "--overwrite", source=tmp_path / "bad.jsonl"))
    assert (result.returncode, stamps(output)) == (1, before)
    assert "bad.jsonl, line 1: not one JSON object" in result.stderr
    assert "Traceback" not in result.stderr


def start_and_wait_for_a_part(arguments, output):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job hands down "ignore"
    job = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, start_new_session=True)
    signal.signal(signal.SIGINT, handler)
    while not any(output.glob("summaries/*")):
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.02)
    return job, job.children(recursive=True)


def survivors(processes):
    left = []
    for process in psutil.wait_procs(processes, timeout=10)[1]:
        with suppress(psutil.NoSuchProcess):
            left += [process] * (process.status() != psutil.STATUS_ZOMBIE)
    return left


def test_ray_stays_on_loopback_ctrl_c_cleans_up_and_a_rerun_resumes(command, finished, tmp_path):
    job, children = start_and_wait_for_a_part(command(tmp_path), tmp_path)
    addresses, homes = [], set()
    for process in [job, *children]:
        with suppress(psutil.NoSuchProcess):
            addresses += [end.ip for each in process.net_connections() for end in (each.laddr, each.raddr) if end]
            homes |= {process.environ()["HOME"]} if process.name() == "raylet" else set()
    os.killpg(job.pid, signal.SIGINT)
    assert "interrupted" in job.communicate(timeout=120)[1]
    assert job.returncode == 130
    assert addresses
    assert all(ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback for address in addresses)
    assert survivors(children) == []
    assert [Path(home).exists() for home in homes] == [False]
    assert not (tmp_path / "run.json").exists()

    before = stamps(tmp_path)
    resumed = run(command(tmp_path, "--set", "runtime.workers=2"))
    assert "Already done by an earlier run" in resumed.stdout
    assert before.items() < stamps(tmp_path).items()
    assert table(tmp_path, "summaries") == table(finished[0], "summaries")


def test_events_groups_a_crawl_with_no_model(tmp_path):
    (tmp_path / "crawl.warc.gz").write_bytes(crawl.warc(*map(crawl.response, crawl.ARTICLES)))
    result = run(
        [sys.executable, "-m", "endorsum", "events", tmp_path, tmp_path / "out", "--set", "synopsis.model=/none"]
    )
    assert "Stored 3 events (9 articles)" in result.stdout, result.stderr
    assert [[each["url"] for each in row["articles"]] for row in table(tmp_path / "out", "events")] == [
        [each["url"] for each in event["articles"]] for event in tiny.EVENTS
    ]
