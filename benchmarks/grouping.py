"""B-cubed F1 of grouping: each set's articles pooled, shuffled and undated, alone and among unrelated ones."""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import fmean, harmonic_mean

import numpy as np

from benchmarks.data import load_events
from endorsum import Article
from endorsum.events.grouping import group
from endorsum.events.vectors import Features
from endorsum.sources.readings import read_event

Labelled = list[tuple[str | None, Article]]


def pooled(path: Path) -> Labelled:
    events = filter(None, (read_event(record, "", "").event for record in load_events(path)))
    return [(event.id, article) for event in events for article in event.articles]


def b_cubed(articles: list[tuple[str | None, int]]) -> float:
    """Of each article's true event and found group. One without an event only counts against its group."""
    pairs = [pair for pair in articles if pair[0]]
    both, events, groups = Counter(pairs), Counter(event for event, _ in pairs), Counter(found for _, found in articles)
    precision = fmean(both[pair] / groups[pair[1]] for pair in pairs)
    return harmonic_mean([precision, fmean(both[pair] / events[pair[0]] for pair in pairs)])


def score(labelled: Labelled) -> float:
    events, articles = zip(*random.Random(0).sample(labelled, len(labelled)), strict=True)
    found, _ = group([Features.of(articles)], np.zeros(len(articles), bool))
    return b_cubed(list(zip(events, found.tolist(), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", metavar="EVENTS")
    parser.add_argument("--noise", type=Path, nargs="+", default=[], metavar="EVENTS")
    arguments = parser.parse_args()
    noise = [(None, replace(article, time=None)) for path in arguments.noise for _, article in pooled(path)]
    print(f"| set | articles | undated | among {len(noise)} others | dated |\n|---|---|---|---|---|")
    for path in arguments.sets:
        dated = pooled(path)
        undated = [(event, replace(article, time=None)) for event, article in dated]
        scores = " | ".join(f"{score(each):.3f}" for each in (undated, undated + noise, dated))
        print(f"| {path.name} | {len(dated)} | {scores} |")


if __name__ == "__main__":
    main()
