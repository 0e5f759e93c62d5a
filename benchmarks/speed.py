"""Speed and memory on a CPU, beside transformers and CTranslate2. Prints Markdown tables."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks import engines
from benchmarks.data import CACHE, load_events, paper_requests, spread, write_lines
from benchmarks.peer_job import PeerStack
from benchmarks.processes import isolated, watched
from endorsum import Summarizer
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.tokenizer import Tokenizer
from endorsum.evaluation.inputs import read_summaries
from endorsum.evaluation.report import Report, Scorer
from endorsum.evaluation.rouge import Rouge

WORDS = 100
# Each peer is tried in several set-ups, and its fastest one counts.
CTRANSLATE2 = [{"batch": 4}, {"batch": 12}, {"batch": 3, "replicas": 2}, {"batch": 6, "replicas": 2}]
ENGINES: dict[str, tuple[str, list[dict[str, Any]]]] = {
    "ours fp32": ("ours", [{"precision": "fp32"}]),
    "CTranslate2 fp32": ("ctranslate2", [{"precision": "fp32", **each} for each in CTRANSLATE2[::2]]),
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


def run_ours(events: list[dict[str, Any]], folder: Path) -> tuple[float, list[str]]:
    paths = [str(write_lines(folder / "events.jsonl", events)), str(folder / "out")]
    usage = watched([sys.executable, "-m", "endorsum", "summarize", *paths, "--words", str(WORDS)])
    run = json.loads((folder / "out" / "run.json").read_text())
    print("- our stages, s:", ", ".join(f"{stage} {seconds:.0f}" for stage, seconds in run["seconds"].items()))
    print("- our peak PSS by quarter, GB:", ", ".join(f"{peak:.2f}" for peak in usage.pss), f"(RSS {usage.rss:.2f})")
    return usage.seconds, read_summaries(paths[1], [str(event["id"]) for event in events])


def run_peer(events: list[dict[str, Any]], options: dict[str, Any]) -> list[str]:
    return PeerStack(options).summarize(events, WORDS)


def compare_jobs(events: list[dict[str, Any]], peer_options: dict[str, Any]) -> None:
    print(f"\nThe whole job on {len(events)} events at {WORDS} words, start-up included\n")
    with tempfile.TemporaryDirectory() as scratch:
        seconds, ours = run_ours(events, Path(scratch))
    start = time.perf_counter()
    theirs = isolated(run_peer, events, peer_options)
    peer, tokenizer = time.perf_counter() - start, Tokenizer(find_model(engines.MODEL))
    for name, spent, texts in (("ours", seconds, ours), ("peer stack", peer, theirs)):
        print(f"- {name}: {spent:.0f} s, {mean(map(len, tokenizer.encode(texts))):.0f} tokens a summary")
    print(f"- ours against the peer stack: {peer / seconds:.2f}x, and in ROUGE:\n")
    scorer, references = Scorer(Rouge(WORDS)), [event["references"] for event in events]
    print(Report.of(scorer.signature, scorer(ours, references), scorer(theirs, references)), flush=True)


def warm_seconds(events: list[dict[str, Any]], peer_options: dict[str, Any] | None) -> float:
    stack = PeerStack(peer_options) if peer_options else Summarizer()
    stack.summarize([{"articles": events[0]["articles"][:2]}], words=WORDS)
    start = time.perf_counter()
    for event in events[1:]:
        stack.summarize([event], words=WORDS)
    return (time.perf_counter() - start) / len(events[1:])


def compare_warm(events: list[dict[str, Any]], peer_options: dict[str, Any]) -> None:
    ours, peer = (isolated(warm_seconds, events, options) for options in (None, peer_options))
    print(f"\nOne event at a time, models loaded: ours {ours:.1f} s, peer stack {peer:.1f} s, {peer / ours:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path, help="JSON Lines of real events with references")
    parser.add_argument("--articles", type=int, default=24, help="for the synopses")
    parser.add_argument("--events", type=int, default=44, dest="count", help="for the whole job")
    arguments = parser.parse_args()
    events = load_events(arguments.events)
    CACHE.mkdir(parents=True, exist_ok=True)
    isolated(engines.converted)
    texts = [article["text"] for event in events for article in event["articles"]]
    peer_options = compare_synopses(spread(texts, arguments.articles))
    compare_warm(spread(events, 4), peer_options)
    compare_jobs(spread(events, arguments.count), peer_options)


if __name__ == "__main__":
    main()
