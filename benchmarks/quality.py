"""What a setting costs in ROUGE: variants against the first one, on events with references."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.data import CACHE, load_events
from endorsum import Summarizer
from endorsum.configs import parse_assignments
from endorsum.text import word_count

METRICS = ("rouge1", "rouge2")


def summarize(events: list[dict[str, Any]], variant: str, words: int) -> list[str]:
    summarizer = Summarizer("default", parse_assignments(variant.split()), words=words)
    synopses = summarizer.pipeline.write_synopses
    cached = CACHE / f"synopses-{synopses.recipe}.json"
    if cached.exists():
        synopses.known.update(json.loads(cached.read_text()))
    summaries = summarizer.summarize(events)
    cached.write_text(json.dumps(synopses.known))
    return [summary.text for summary in summaries]


def rouge(events: list[dict[str, Any]], summaries: list[str], words: int) -> np.ndarray:
    """[events, metrics]: F1 with stemming on the first `words` words, averaged over the references."""
    scorer = RougeScorer(METRICS, use_stemmer=True)
    rows = []
    for event, summary in zip(events, summaries, strict=True):
        scores = [scorer.score(reference, " ".join(summary.split()[:words])) for reference in event["references"]]
        rows.append([100 * np.mean([score[metric].fmeasure for score in scores]) for metric in METRICS])
    return np.array(rows)


def paired_interval(differences: np.ndarray) -> str:
    means = np.random.default_rng(0).choice(differences, (10_000, len(differences))).mean(1)
    low, high = np.percentile(means, [2.5, 97.5])
    return f"{differences.mean():+.2f} ({low:+.2f} to {high:+.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("variants", nargs="+", help="each a quoted run of KEY=VALUE; '' is the default settings")
    parser.add_argument("--words", type=int, default=100)
    arguments = parser.parse_args()
    events = load_events(arguments.events)
    CACHE.mkdir(parents=True, exist_ok=True)

    print("| settings | words | R-1 | R-2 | R-1 change (95%) | R-2 change (95%) |\n|---|---|---|---|---|---|")
    first = None
    for variant in arguments.variants:
        summaries = summarize(events, variant, arguments.words)
        (CACHE / "last-summaries.txt").write_text("\n\n".join(summaries), encoding="utf-8")
        scores = rouge(events, summaries, arguments.words)
        first = scores if first is None else first
        lengths = list(map(word_count, summaries))
        cells = [variant or "default", f"{np.mean(lengths):.0f} ({min(lengths)} to {max(lengths)})"]
        cells += [f"{mean:.2f}" for mean in scores.mean(0)] + list(map(paired_interval, (scores - first).T))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
