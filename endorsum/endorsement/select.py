"""The pseudo-document: an event's most endorsed sentences, in the abstractor's tokens."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import PseudoDocumentSettings
from endorsum.endorsement.votes import Candidate
from endorsum.text import content_words, single_spaced, word_count


@dataclass(frozen=True)
class Passage:
    """A source sentence with the votes of each token. `place` is its article's, then its own."""

    place: tuple[int, int]
    text: str
    tokens: list[int]
    votes: list[int]


def passages(candidates: Sequence[Candidate], tokenizer: Tokenizer, endorsed: bool) -> Iterator[Passage]:
    """The sentences with votes, or those without, in chronological order.

    The aligner has another tokenizer, so votes pass by characters: a token has the most of any of its own.
    """
    for order, candidate in enumerate(candidates):
        text = candidate.article.text
        votes = np.zeros(len(text), dtype=np.int32)
        for segment in candidate.endorsement.segments:
            votes[segment.start : segment.end] += 1
        spans = [span for span in candidate.sentences if votes[span.start : span.end].any() == endorsed]
        sentences = [single_spaced(text[start:end]) for start, end in spans]
        for (start, end), sentence, (tokens, offsets) in zip(
            spans, sentences, tokenizer.encode_inside(sentences), strict=True
        ):
            kept = [at for at in range(start, end) if not (text[at].isspace() and text[at - 1].isspace())]
            counts = votes[kept].tolist()
            yield Passage((order, start), sentence, tokens, [max(counts[a:b], default=0) for a, b in offsets])


class Selection:
    """Sentences taken so far, within a budget of tokens."""

    def __init__(self, budget: int, repeat_share: float | None) -> None:
        self.room, self.repeat_share = budget, repeat_share
        self.taken: list[Passage] = []
        self.vocabulary: set[str] = set()
        self.words = 0

    def offer(self, passage: Passage) -> None:
        if len(passage.tokens) > self.room:
            return
        words = content_words(passage.text)
        if (
            self.taken
            and self.repeat_share is not None
            and len(words & self.vocabulary) >= self.repeat_share * len(words)
        ):
            return
        self.taken.append(passage)
        self.room -= len(passage.tokens)
        self.vocabulary |= words
        self.words += word_count(passage.text)


def pseudo_document(
    candidates: Sequence[Candidate], tokenizer: Tokenizer, settings: PseudoDocumentSettings, words: int
) -> list[Passage]:
    """Sentences by the sum of their votes, up to the budget, then in chronological order."""
    selection = Selection(settings.tokens - 2, settings.repeat_share)
    for passage in sorted(passages(candidates, tokenizer, endorsed=True), key=lambda passage: -sum(passage.votes)):
        selection.offer(passage)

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
