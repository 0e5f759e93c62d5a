"""What a setting costs in ROUGE: variants against the first one, on events with references. Prints a Markdown table.

Synopses, segments and searches are kept between variants and between runs, by what they were computed from.
"""

import argparse
import shelve
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.data import CACHE, load_events
from endorsum import Summarizer, Summary
from endorsum.bart.search import generate
from endorsum.configs import parse_assignments
from endorsum.endorsement.votes import endorse
from endorsum.evaluation.report import Report, Scorer
from endorsum.evaluation.rouge import Rouge
from endorsum.summary import abstractor, pipeline, synopses
from endorsum.text import digest, word_count

MEASURES = ("rouge1", "rouge2", "rougeSU4")


@contextmanager
def remembering(summarizer: Summarizer) -> Iterator[None]:
    identities = {id(writer.model): name for name, writer in summarizer.pipeline.models.writers.items()}

    def recall(items: Sequence[Any], keys: list[str], compute: Callable[[list[Any]], list[Any]]) -> list[Any]:
        missing = {key: item for key, item in zip(keys, items, strict=True) if key not in shelf}
        shelf.update(zip(missing, compute(list(missing.values())), strict=True))
        return [shelf[key] for key in keys]

    def search(model, requests, how, *rest):
        keys = [digest(identities[id(model)], request, how) for request in requests]
        return recall(requests, keys, lambda missing: generate(model, missing, how, *rest))

    def align(ballots, aligner, settings):
        keys = [digest(each.articles, each.synopses, settings.alignment, settings.votes) for each in ballots]
        return recall(ballots, keys, lambda missing: endorse(missing, aligner, settings))

    CACHE.mkdir(parents=True, exist_ok=True)
    with (
        shelve.open(CACHE / "stages") as shelf,
        patch.object(synopses, "generate", search),
        patch.object(abstractor, "generate", search),
        patch.object(pipeline, "endorse", align),
    ):
        yield


def summarize(events: list[dict[str, Any]], variant: str, words: int) -> list[Summary]:
    configs = [word for word in variant.split() if "=" not in word]
    overrides = parse_assignments(word for word in variant.split() if "=" in word)
    summarizer = Summarizer(configs[0] if configs else "default", overrides, words=words)
    with remembering(summarizer):
        return summarizer.summarize(events)


def row(name: str, summaries: list[Summary], report: Report) -> str:
    lengths, origins = [word_count(summary.text) for summary in summaries], Counter()
    for sentence in (sentence for summary in summaries for sentence in summary.sentences):
        origins[sentence.origin] += word_count(sentence.text)
    cells = [
        name,
        f"{np.mean(lengths):.0f} ({min(lengths)} to {max(lengths)})",
        f"{origins['abstractor'] / sum(lengths):.0%}",
    ]
    cells.append(" / ".join(f"{report.scores[measure].mean:.2f}" for measure in MEASURES))
    cells += ["{:+.2f} ({:+.2f} to {:+.2f})".format(*report.differences[measure]) for measure in MEASURES[:2]]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("variants", nargs="+", help="each a quoted run of a config's name and KEY=VALUE")
    parser.add_argument("--words", type=int, default=100)
    arguments = parser.parse_args()
    events, scorer, first = load_events(arguments.events), Scorer(Rouge(arguments.words)), None
    print("| settings | words | by the abstractor | R-1 / R-2 / R-SU4 | R-1 change (95%) | R-2 change (95%) |")
    print("|---" * 6 + "|")
    for variant in arguments.variants:
        summaries = summarize(events, variant, arguments.words)
        (CACHE / "last-summaries.txt").write_text("\n\n".join(map(str, summaries)), encoding="utf-8")
        scores = scorer([summary.text for summary in summaries], [event["references"] for event in events])
        first = first or scores
        print(row(variant, summaries, Report.of(scorer.signature, scores, first)), flush=True)


if __name__ == "__main__":
    main()
