"""Speed and memory on a CPU, beside transformers and CTranslate2. Prints Markdown tables."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import engines, peer_job
from benchmarks.data import CACHE, load_events, paper_requests, spread
from benchmarks.processes import Usage, isolated, watched
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer

WORDS = 100
# Each peer is tried in several set-ups, and its fastest one counts.
CTRANSLATE2 = [{"batch": 4}, {"batch": 3, "replicas": 2}]
ENGINES: dict[str, tuple[str, list[dict[str, Any]]]] = {
    "ours fp32": ("ours", [{"precision": "fp32"}]),
    "CTranslate2 fp32": ("ctranslate2", [{"precision": "fp32", **each} for each in CTRANSLATE2]),
    "transformers fp32": ("transformers", [{"precision": "fp32", "batch": size} for size in (4, 12)]),
    "ours int8": ("ours", [{"precision": "int8"}]),
    "CTranslate2 int8": ("ctranslate2", [{"precision": "int8", **each} for each in CTRANSLATE2]),
}
# A shared machine's speed drifts by more than the gap between these two, so they alternate for more rounds.
REMATCH = ["ours int8", "CTranslate2 int8"] * 2


def time_synopses(engine: str, options: dict[str, Any], requests: list[Request]) -> tuple[float, list[list[int]]]:
    run = getattr(engines, engine)(**options)
    run([Request(Source(requests[0].source.tokens[:32]), 8, 10)] * 2)  # warm up
    start = time.perf_counter()
    outputs = run(requests)
    return (time.perf_counter() - start) / len(requests), outputs


def compare_synopses(texts: list[str]) -> dict[str, Any]:
    """Returns the fastest set-up of CTranslate2 int8."""
    requests = paper_requests(Tokenizer(find_model(engines.MODEL)), texts)
    sources = [request.source.tokens for request in requests]
    print(f"Synopses at the paper's settings: {len(sources)} articles of {mean(map(len, sources)):.0f} tokens\n")
    print("| engine | set-up | s per article | tokens out | equal to ours in fp32 |\n|---|---|---|---|---|")
    times: dict[str, list[float]] = {}
    best: dict[str, dict[str, Any]] = {}
    exact = None
    for name in [*ENGINES, *REMATCH]:
        engine, setups = ENGINES[name]
        results = []
        for options in [best[name]] if name in best else setups:
            seconds, outputs = isolated(time_synopses, engine, options, requests)
            results.append((seconds, options))
            exact = exact or outputs
            equal = sum(output == expected for output, expected in zip(outputs, exact, strict=True))
            setup = ", ".join(f"{key} {value}" for key, value in options.items() if key != "precision")
            print(f"| {name} | {setup} | {seconds:.2f} | {mean(map(len, outputs)):.1f} | {equal} |", flush=True)
        seconds, best[name] = min(results, key=lambda result: result[0])
        times.setdefault(name, []).append(seconds)
    print()
    for peer in (name for name in ENGINES if not name.startswith("ours")):
        ours = f"ours {peer.split()[-1]}"
        print(f"- {ours} against {peer}: {median(times[peer]) / median(times[ours]):.2f}x")
    return best["CTranslate2 int8"]


def run_ours(events: list[dict[str, Any]], folder: Path) -> Usage:
    folder.mkdir()
    (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    paths = [str(folder / "events.jsonl"), str(folder / "out")]
    usage = watched([sys.executable, "-m", "endorsum", "summarize", *paths, "--words", str(WORDS)])
    run = json.loads((folder / "out" / "run.json").read_text())
    stages = ", ".join(f"{stage} {seconds:.0f}" for stage, seconds in run["seconds"].items())
    pss = ", ".join(f"{peak:.2f}" for peak in usage.pss)
    cells = f"{usage.seconds:.0f} ({stages}) | {usage.seconds / len(events):.1f} | {pss} | {usage.rss:.2f}"
    print(f"| ours, `default` | {run['counts']['summaries']} | {cells} |", flush=True)
    return usage


def compare_jobs(events: list[dict[str, Any]], count: int, peer_options: dict[str, Any]) -> None:
    print(f"\nThe whole job at {WORDS} words, start-up included\n")
    print(
        "| stack | events | seconds | s per event | peak PSS by quarter, GB | peak RSS, GB |\n|---|---|---|---|---|---|"
    )
    sample = spread(events, count)
    with tempfile.TemporaryDirectory() as scratch:
        ours = run_ours(sample, Path(scratch, "sample"))
        start = time.perf_counter()
        summaries = isolated(peer_job.summarize, Path(scratch, "sample", "events.jsonl"), WORDS, peer_options)
        peer = time.perf_counter() - start
        print(f"| peer stack | {len(summaries)} | {peer:.0f} | {peer / len(sample):.1f} | | |", flush=True)
        if len(events) > len(sample):
            run_ours(events, Path(scratch, "all"))
    print(f"\n- ours against the peer stack, on the same {len(sample)} events: {peer / ours.seconds:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="JSON Lines of real events; all of them go into the memory run")
    parser.add_argument("--articles", type=int, default=24, help="for the synopses")
    parser.add_argument("--events", type=int, default=12, dest="count", help="for the whole job")
    arguments = parser.parse_args()
    events = load_events(arguments.events)
    CACHE.mkdir(parents=True, exist_ok=True)
    isolated(engines.converted)
    texts = [article["text"] for event in events for article in event["articles"]]
    compare_jobs(events, arguments.count, compare_synopses(spread(texts, arguments.articles)))


if __name__ == "__main__":
    main()
