"""Scoring one run, or two side by side, and putting the result into words or JSON."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from endorsum import __version__
from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.evaluation.intervals import Estimate, estimate
from endorsum.evaluation.rouge import Rouge, first_words

Scores = dict[str, list[float]]  # per measure, each event's
NAMES = {
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeSU4": "ROUGE-SU4",
    "rougeL": "ROUGE-L",
    "bertscore": "BERTScore",
}


class Scorer:
    """With `settings`, which name the device, it adds BERTScore."""

    def __init__(self, rouge: Rouge, settings: Settings | None = None) -> None:
        self.rouge, self.bert_score = rouge, settings and load_bert_score(settings)

    def __call__(self, summaries: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
        rows = [self.score(summary, own) for summary, own in zip(summaries, references, strict=True)]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def score(self, summary: str, references: Sequence[str]) -> dict[str, float]:
        scores = self.rouge(summary, references)
        if self.bert_score:
            cut, *theirs = (first_words(text, self.rouge.words) for text in (summary, *references))
            scores["bertscore"] = self.bert_score(cut, theirs)
        return scores

    @property
    def signature(self) -> str:
        rouge = self.rouge
        parts = [f"rouge:{'recall' if rouge.recall else 'f1'}", f"words:{rouge.words or 'all'}"]
        parts += [f"stemming:{'yes' if rouge.stemming else 'no'}", "references:pooled"]
        parts += ["bertscore:f1,roberta-large,L17,rescaled,best-reference"] if self.bert_score else []
        return "|".join([*parts, f"endorsum:{__version__}"])


def load_bert_score(settings: Settings) -> Callable[[str, Sequence[str]], float]:
    # Imported here, because ROUGE alone should not wait for torch.
    from endorsum.evaluation.bertscore import bert_score
    from endorsum.summary.models import load_aligner

    aligner = load_aligner(load_settings("paper", {"runtime.device": settings.runtime.device, "gpu_precision": "fp32"}))
    return lambda summary, references: bert_score(aligner, summary, references)


@dataclass(frozen=True)
class Report:
    """`differences` are paired: this run's scores less another's."""

    signature: str
    events: int
    scores: Mapping[str, Estimate]
    differences: Mapping[str, Estimate]

    @classmethod
    def of(cls, signature: str, scores: Scores, others: Scores | None = None) -> "Report":
        differences = {
            name: estimate([own - other for own, other in zip(scores[name], theirs, strict=True)])
            for name, theirs in (others or {}).items()
        }
        return cls(
            signature, len(scores["rouge1"]), {name: estimate(each) for name, each in scores.items()}, differences
        )

    def as_json(self) -> dict[str, Any]:
        def fields(estimates: Mapping[str, Estimate]) -> dict[str, Any]:
            means = {name: round(each.mean, 4) for name, each in estimates.items()}
            return means | {"intervals": {name: [round(e.low, 4), round(e.high, 4)] for name, e in estimates.items()}}

        compared = {"difference": fields(self.differences)} if self.differences else {}
        return fields(self.scores) | compared | {"events": self.events, "signature": self.signature}

    def __str__(self) -> str:
        lines = [f"{self.events} events, with 95% intervals"]
        for name, score in self.scores.items():
            lines.append("{:10}{:6.2f} ({:.2f} to {:.2f})".format(NAMES[name], *score))
            if self.differences:
                lines[-1] = "{:36}difference {:+.2f} ({:+.2f} to {:+.2f})".format(lines[-1], *self.differences[name])
        return "\n".join([*lines, self.signature])
