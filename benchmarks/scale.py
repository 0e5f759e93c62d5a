"""The job's own cost: many small events on tiny models, or real ones beside the bare engine. Prints Markdown."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.data import load_events, write_lines
from benchmarks.processes import isolated
from endorsum import Summarizer
from tests import tiny


def run_job(events: Path, output: Path, options: list[str]) -> tuple[dict, float, float]:
    """run.json, the whole command's seconds, and the driver's peak memory in MB."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "endorsum", "summarize", events, output, *options]
    driver = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while driver.poll() is None:
        peak = max(peak, driver.memory_info().rss)
        time.sleep(0.25)
    return json.loads((output / "run.json").read_text()), time.perf_counter() - started, peak / 1e6


def tiny_options(folder: Path) -> list[str]:
    bart = tiny.save(tiny.random_bart(0), folder / "bart")
    aligner = tiny.save(tiny.random_encoder("bert"), folder / "aligner")
    check = tiny.save(tiny.random_check(), folder / "check")
    settings = {"synopsis.min_tokens": 5, "synopsis.max_tokens": 20, "abstractor.beams": 1, "words": 15}
    settings |= {"synopsis.model": bart, "abstractor.model": bart, "alignment.model": aligner, "check.model": check}
    return [f"--set={key}={value}" for key, value in settings.items()]


def tiny_reports(count: int) -> Iterator[dict[str, object]]:
    rng = random.Random(count)
    for number in range(count):
        articles = [f"Report {number}. {text[:300]}" for text in rng.sample(tiny.TEXTS, 2)]
        yield {"id": number, "articles": articles, "summary": articles[0][:100]}


def many_events(sizes: list[int], folder: Path) -> None:
    options = tiny_options(folder)
    print("| events | seconds | ms an event | driver's peak RSS, MB | files in summaries/ |\n" + "|---" * 5 + "|")
    for size in sizes:
        events = write_lines(folder / f"{size}.jsonl", tiny_reports(size))
        run, seconds, memory = run_job(events, folder / str(size), options)
        assert run["counts"]["summaries"] == size
        files = sum(name.startswith("summaries/") for name in run["parts"])
        print(f"| {size:,} | {seconds:.0f} | {1e3 * seconds / size:.1f} | {memory:.0f} | {files} |", flush=True)


def bare_seconds(events: list[dict], words: int) -> float:
    summarizer, started = Summarizer(words=words), time.perf_counter()
    summarizer.summarize(events)
    return time.perf_counter() - started


def beside_the_engine(events: list[dict], folder: Path) -> None:
    """Start-up is Ray's and the loading of the models. Reading, storing and the digest count against the job."""
    run, whole, _ = run_job(write_lines(folder / "events.jsonl", events), folder / "out", ["--words=100"])
    job, bare = run["seconds"]["job"] - run["seconds"]["loading"], isolated(bare_seconds, events, 100)
    print("| events | whole command, s | past start-up | bare engine | share of its throughput |\n" + "|---" * 5 + "|")
    print(f"| {len(events)} | {whole:.0f} | {job:.0f} | {bare:.0f} | {bare / job:.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 20_000])
    parser.add_argument("--real", type=Path, metavar="EVENTS", help="run the first 40 of these on the real models")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.real:
            beside_the_engine(load_events(arguments.real)[:40], Path(folder))
        else:
            many_events(arguments.sizes, Path(folder))


if __name__ == "__main__":
    main()
