"""What a setting costs in ROUGE: variants against the first one, on events with references. Prints a Markdown table."""

import argparse
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import CACHE, load_events
from benchmarks.remembering import remembering
from endorsum import Summarizer, Summary
from endorsum.configs import parse_assignments
from endorsum.evaluation.report import Report, Scorer
from endorsum.evaluation.rouge import Rouge
from endorsum.text import word_count

MEASURES = ("rouge1", "rouge2", "rougeSU4")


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


def compare(path: Path, words: int) -> Callable[[str, str], None]:
    """Prints a header, and returns what prints a variant's row under a name."""
    events, scorer, runs = load_events(path), Scorer(Rouge(words)), []
    print("| settings | words | by the abstractor | R-1 / R-2 / R-SU4 | R-1 change (95%) | R-2 change (95%) |")
    print("|---" * 6 + "|")

    def print_row(name: str, variant: str) -> None:
        summaries = summarize(events, variant, words)
        (CACHE / "last-summaries.txt").write_text("\n\n".join(map(str, summaries)), encoding="utf-8")
        runs.append(scorer([summary.text for summary in summaries], [event["references"] for event in events]))
        print(row(name, summaries, Report.of(scorer.signature, runs[-1], runs[0])), flush=True)

    return print_row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("variants", nargs="+", help="each a quoted run of a config's name and KEY=VALUE")
    parser.add_argument("--words", type=int, default=100)
    arguments = parser.parse_args()
    print_row = compare(arguments.events, arguments.words)
    for variant in arguments.variants:
        print_row(variant, variant)


if __name__ == "__main__":
    main()
