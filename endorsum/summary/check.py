"""Whether a passage entails or contradicts a sentence: by a model or, without one, by their words."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import torch

from endorsum.bart.classifier import Classifier
from endorsum.bart.tokenizer import Tokenizer
from endorsum.batching import batches
from endorsum.text import content_stems, numbers

NEGATED = re.compile(r"(?:\b(?:not|no|never|none|nobody|neither|nor|without|cannot)|n['’]t)((?: \w+){1,3})", re.I)
DIRECTION = re.compile(r"\b(?:up|down|over|under|before|after|more|less|for|against)\b")
# Two sentences that share this much of one's other words tell the same fact.
SAME_FACT = 0.6


class Inference(NamedTuple):
    premise: str
    hypothesis: str


class Verdict(NamedTuple):
    """Probabilities."""

    entails: float
    contradicts: float


class Check(Protocol):
    def __call__(self, inferences: Sequence[Inference]) -> list[Verdict]: ...


class ModelCheck:
    """`labels` are the places of entailment and contradiction among the classifier's outputs."""

    def __init__(self, classifier: Classifier, tokenizer: Tokenizer, labels: Sequence[int]) -> None:
        self.classifier = classifier
        self.tokenizer = tokenizer
        self.labels = list(labels)

    @torch.inference_mode()
    def __call__(self, inferences: Sequence[Inference]) -> list[Verdict]:
        premises = self.tokenizer.encode([each.premise for each in inferences])
        hypotheses = self.tokenizer.encode([each.hypothesis for each in inferences])
        sequences = [self.sequence(one.ids, other.ids) for one, other in zip(premises, hypotheses, strict=True)]
        passes = [self.classifier(batch) for batch in batches(sequences, len, self.classifier.encoder.tokens_per_pass)]
        return [Verdict(*row) for rows in passes for row in rows[:, self.labels].tolist()]

    def sequence(self, premise: list[int], hypothesis: list[int]) -> list[int]:
        """<s> premise </s></s> hypothesis </s>. The premise gives way, so that no part of a claim goes unread."""
        room = self.classifier.encoder.shape.positions - 4
        hypothesis = hypothesis[:room]
        end = self.tokenizer.frame[-1]
        return self.tokenizer.framed([*premise[: room - len(hypothesis)], end, end, *hypothesis])


def word_check(inferences: Sequence[Inference]) -> list[Verdict]:
    """Strict, for it sees no meaning: it passes only what has the premise's own words."""
    return [word_verdict(*each) for each in inferences]


def word_verdict(premise: str, hypothesis: str) -> Verdict:
    known = content_stems(premise)
    claimed = content_stems(hypothesis)
    is_negated_alike = negated(premise) & claimed == negated(hypothesis) & known
    has_directions = set(DIRECTION.findall(hypothesis)) <= set(DIRECTION.findall(premise))
    entails = claimed <= known and is_negated_alike and has_directions

    words = {word for word in claimed if not numbers(word)}
    is_same_fact = len(words & known) >= max(3, SAME_FACT * len(words))
    has_other_figure = bool(numbers(hypothesis) - numbers(premise) and numbers(premise) - numbers(hypothesis))
    contradicts = is_same_fact and (has_other_figure or not is_negated_alike)
    return Verdict(float(entails), float(contradicts))


def negated(text: str) -> frozenset[str]:
    return content_stems(" ".join(NEGATED.findall(text)))
