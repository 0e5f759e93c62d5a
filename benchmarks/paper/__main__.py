"""Prints the paper's tables beside ours, in Markdown, for each data set that is given."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.data import load_events
from benchmarks.paper import published, statistics
from benchmarks.paper.baselines import BASELINES, PUBLISHED_OUTPUTS, extract
from benchmarks.paper.systems import summarize, systems
from benchmarks.quality import MEASURES
from endorsum.bart.hub import find_model
from endorsum.bart.tokenizer import Tokenizer
from endorsum.configs import load_settings, parse_assignments
from endorsum.evaluation.inputs import read_summaries
from endorsum.evaluation.report import Scorer
from endorsum.evaluation.rouge import Rouge
from endorsum.events.copies import originals
from endorsum.sources.readings import read_event
from endorsum.sources.references import references_in
from endorsum.sources.rules import Rules

ARTICLES = 10
DELTAS = (0.85, 0.9)


class DataSet:
    def __init__(self, name: str, path: Path, overrides: dict[str, Any]) -> None:
        self.name, self.overrides, self.words = name, overrides, 40 if name == "WCEP" else 100
        self.records = [record | {"references": references_in(record)} for record in load_events(path)]
        self.overrides |= {"input.max_articles": ARTICLES}
        self.events = [read_event(record, "", "", Rules(max_articles=ARTICLES)).event for record in self.records]
        self.references = [record["references"] for record in self.records]
        self.runs: dict[str, list[str]] = {}

    def print_rouge(self, outputs: Path | None) -> None:
        theirs = published.ROUGE[self.name]
        print(f"\n| {self.name}, {len(self.events)} events | ours | the paper |\n|---|---|---|")
        for system, summaries in self.summaries(outputs):
            self.runs[system] = summaries
            scores = Scorer(Rouge(self.words))(summaries, self.references)
            ours = " / ".join(f"{mean(scores[measure]):.2f}" for measure in MEASURES)
            print(f"| {system} | {ours} | {theirs.get(system, '')} |", flush=True)
        for system in [name for name in theirs if name not in self.runs]:
            print(f"| {system} (trained) | | {theirs[system]} |")

    def summaries(self, outputs: Path | None) -> Iterator[tuple[str, list[str]]]:
        for system in systems(self.words):
            yield system, [each.text for each in summarize(system, self.records, self.overrides, self.words)]
        texts = [[article.text for article in originals(event)] for event in self.events]
        for system, ranking in BASELINES.items():
            if outputs and system in PUBLISHED_OUTPUTS:
                path = outputs / f"{PUBLISHED_OUTPUTS[system]}.jsonl"
                yield system, read_summaries(str(path), [event.id for event in self.events])
            else:
                yield system, [extract(own, ranking, self.words) for own in texts]

    def print_endorsement(self) -> None:
        print(f"\n| {self.name} | synopsis words | segments | segment tokens | % with 1 vote | % with 2 |")
        print("|---" * 6 + "|")
        print("| the paper | {} | {} | {} | {} | {} |".format(*published.ENDORSEMENT[self.name]))
        tokenizer = Tokenizer(find_model(load_settings("paper", self.overrides).alignment.model))
        for delta in DELTAS:
            overrides = self.overrides | {"alignment.delta": delta, "abstractor.model": None}
            figures = statistics.endorsement(
                self.events, summarize("reciprocal", self.records, overrides, self.words), tokenizer
            )
            print(f"| δ {delta} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)

    def print_bert_scores(self) -> None:
        runs = {name: self.runs[name] for name in published.BERTSCORE if name in self.runs}
        print(f"\n| BERTScore on {self.name} | ours | the paper |\n|---|---|---|")
        for name, score in statistics.bert_scores(runs, self.references, self.words).items():
            print(f"| {name} | {score:.2f} | {published.BERTSCORE[name]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--duc", type=Path, metavar="EVENTS", help="DUC 2004, with references")
    parser.add_argument("--systems", type=Path, metavar="FOLDER", help="published summaries of it, as SYSTEM.jsonl")
    parser.add_argument("--tac", type=Path, metavar="EVENTS", help="TAC 2011")
    parser.add_argument("--wcep", type=Path, metavar="EVENTS", help="WCEP's test split, as downloaded")
    parser.add_argument("--model", metavar="DIR", help="an abstractor that was fine-tuned on WCEP")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting of `paper`")
    arguments = parser.parse_args()
    overrides = parse_assignments(arguments.set) | ({"abstractor.model": arguments.model} if arguments.model else {})
    for name, path in {"DUC-04": arguments.duc, "TAC-11": arguments.tac, "WCEP": arguments.wcep}.items():
        if path:
            # The paper makes its ablations on WCEP, from the pattern that did best there.
            data = DataSet(name, path, overrides | ({"votes.pattern": "sequential"} if name == "WCEP" else {}))
            data.print_rouge(arguments.systems if name == "DUC-04" else None)
            data.print_endorsement()
            if name == "DUC-04":
                data.print_bert_scores()


if __name__ == "__main__":
    main()
