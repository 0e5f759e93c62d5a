"""The paper's method and its ablations. All of them share their synopses and token scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

from benchmarks.remembering import remembering
from endorsum import Summarizer, Summary
from endorsum.bart.decoder import Request
from endorsum.endorsement.select import Passage, Voted
from endorsum.evaluation.rouge import Rouge
from endorsum.summary.abstractor import Abstractor

TOKENS_PER_WORD = 1.4


def systems(words: int) -> dict[str, dict[str, Any]]:
    return {
        "reciprocal": {"votes.pattern": "reciprocal"},
        "sequential": {"votes.pattern": "sequential"},
        "oracle": {},
        "hard alignment": {"alignment.method": "hard"},
        "no companion heads": {"abstractor.lambdas": [1]},
        "no endorsement selection": {"abstractor.lambdas": [1], "alignment.delta": 1},
        "no abstractor": {"abstractor.model": None, "pseudo_document.tokens": round(TOKENS_PER_WORD * words)},
    }


def summarize(system: str, events: list[dict[str, Any]], overrides: dict[str, Any], words: int) -> list[Summary]:
    summarizer = Summarizer("paper", overrides | systems(words).get(system, {}), words=words)
    pipeline = summarizer.pipeline
    if system == "oracle":
        pipeline.abstract = Oracle(pipeline.abstract, iter(event["references"] for event in events))
    if system == "no endorsement selection":
        tokenizer, budget = pipeline.models.abstractor.tokenizer, summarizer.settings.pseudo_document.tokens - 2
        pipeline.select = lambda ledes, _: opening(Voted(ledes.dossier, tokenizer).passages(endorsed=False), budget)
    with remembering(summarizer):
        return summarizer.summarize(events)


def opening(sentences: list[Passage], budget: int) -> list[Passage]:
    """The articles end to end, as far as they fit."""
    totals = accumulate(len(each.tokens) for each in sentences)
    return [each for each, total in zip(sentences, totals, strict=True) if total <= budget]


class Oracle(Abstractor):
    """Sets λ for each event in proportion to the ROUGE-2 recall of the text that each level sees."""

    def __init__(self, plain: Abstractor, references: Iterator[Sequence[str]]) -> None:
        super().__init__(plain.writer, plain.settings, plain.rows, plain.words)
        self.references, self.lambdas = references, {}

    def __call__(self, documents: Sequence[Sequence[Passage]], words: int) -> list[list[list[str]]]:
        self.lambdas = {id(document): self.best_lambdas(document, next(self.references)) for document in documents}
        return super().__call__(documents, words)

    def request(self, document: Sequence[Passage], words: int) -> Request:
        request = super().request(document, words)
        return replace(request, source=replace(request.source, lambdas=self.lambdas[id(document)]))

    def best_lambdas(self, document: Sequence[Passage], references: Sequence[str]) -> tuple[float, ...]:
        levels = ("\n".join(self.seen(document, level)) for level in range(len(self.settings.lambdas)))
        recalls = [Rouge(recall=True)(text, references)["rouge2"] for text in levels]
        return tuple(recall / sum(recalls) for recall in recalls) if any(recalls) else self.settings.lambdas

    def seen(self, document: Sequence[Passage], level: int) -> Iterator[str]:
        for passage in document:
            for shows, run in groupby(zip(passage.tokens, passage.votes, strict=True), lambda each: each[1] >= level):
                if shows:
                    yield self.writer.tokenizer.decode([token for token, _ in run])
