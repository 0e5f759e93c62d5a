"""The pseudo-document: an event's most endorsed sentences, in the abstractor's tokens."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

import numpy as np

from endorsum.bart.packing import end_to_end
from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import PseudoDocumentSettings
from endorsum.endorsement.coverage import Coverage
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.votes import Candidate
from endorsum.text import single_spaced


@dataclass(frozen=True)
class Passage:
    """A source sentence with the votes of each token. `place` grows in chronological order."""

    place: int
    text: str
    tokens: list[int]
    votes: list[float]


def character_votes(candidate: Candidate, trust: Mapping[str, float]) -> np.ndarray:
    """Each segment adds the trust in its endorser, which `trust` holds by article id."""
    size, segments = len(candidate.article.text) + 1, candidate.endorsement.segments
    weights = [trust[segment.endorser] for segment in segments]
    starts, ends = (np.bincount(np.array([each[side] for each in segments], int), weights, size) for side in (0, 1))
    return (starts - ends).cumsum().round(6)


def most_votes(votes: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The highest count within each of spans [any number, 2], none of which holds the last character."""
    return np.maximum.reduceat(votes, spans.ravel())[::2] * (spans[:, 0] < spans[:, 1])


def passages(candidates: Sequence[Candidate], tokenizer: Tokenizer, endorsed: bool) -> Iterator[Passage]:
    """The sentences with votes, or those without, in chronological order.

    The aligner has another tokenizer, so votes pass by characters: a token has the most of any of its own.
    """
    text = "".join(f"{candidate.article.text} " for candidate in candidates)
    trust = {candidate.article.id: candidate.trust for candidate in candidates}
    votes = np.concatenate([character_votes(candidate, trust) for candidate in candidates])
    firsts = accumulate((len(candidate.article.text) + 1 for candidate in candidates), initial=0)
    spans = np.concatenate(
        [end_to_end(each.sentences).reshape(-1, 2) + first for each, first in zip(candidates, firsts, strict=False)]
    )
    spans = spans[(most_votes(votes, spans) > 0) == endorsed]
    sentences = [single_spaced(text[start:end]) for start, end in spans.tolist()]

    spaces = np.strings.isspace(np.array([text]).view("U1"))
    kept = np.flatnonzero(~(spaces & np.append(False, spaces[:-1])))  # what single spacing leaves
    tokens, offsets = tokenizer.encode_inside(sentences, kept.searchsorted(spans[:, 0]))
    counts = iter(most_votes(votes[kept], offsets).tolist())
    for place, sentence, own in zip(spans[:, 0].tolist(), sentences, tokens, strict=True):
        yield Passage(place, sentence, own, list(islice(counts, len(own))))


class Selection:
    """Sentences taken so far, within a budget of tokens."""

    def __init__(self, dossier: Dossier, settings: PseudoDocumentSettings) -> None:
        self.dossier, self.room, self.repeat_share = dossier, settings.tokens - 2, settings.repeat_share
        self.coverage = Coverage(dossier.weights if settings.ranking == "coverage" else {})
        self.taken: list[Passage] = []
        self.words = 0

    def offer(self, passage: Passage) -> None:
        concepts = self.dossier.concepts(passage.text)
        repeats = self.taken and self.repeat_share is not None and self.coverage.repeats(concepts, self.repeat_share)
        if len(passage.tokens) <= self.room and not repeats:
            self.taken.append(passage)
            self.room -= len(passage.tokens)
            self.coverage.add(concepts)
            self.words += concepts.length


def pseudo_document(
    dossier: Dossier, tokenizer: Tokenizer, settings: PseudoDocumentSettings, words: int, positions: int | None = None
) -> list[Passage]:
    """Endorsed sentences up to the budget or a model's `positions`, then in chronological order.

    They rank by the weight of the concepts that they add. Without weights, or on a tie, the sum of their votes decides.
    """
    settings = replace(settings, tokens=min(settings.tokens, positions or settings.tokens))
    selection, candidates = Selection(dossier, settings), dossier.candidates
    endorsed = sorted(passages(candidates, tokenizer, endorsed=True), key=lambda passage: -sum(passage.votes))
    for place in selection.coverage.by_gain([dossier.concepts(passage.text) for passage in endorsed]):
        selection.offer(endorsed[place])

    # With nothing endorsed, or too little for a summary of this length, the earliest text fills in.
    wanted = settings.min_words_ratio * words if selection.taken else settings.tokens
    if selection.words < wanted:
        for passage in passages(candidates if selection.taken else candidates[:1], tokenizer, endorsed=False):
            selection.offer(passage)
            if selection.words >= wanted:
                break
    if not selection.taken:  # no sentence fits the budget
        return [next(passage for kind in (True, False) for passage in passages(candidates, tokenizer, kind))]
    return sorted(selection.taken, key=lambda passage: passage.place)
