"""The pseudo-document: an event's best openings and most endorsed sentences, in the abstractor's tokens."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

import numpy as np

from endorsum.bart.packing import end_to_end
from endorsum.bart.tokenizer import Tokenizer
from endorsum.config import PseudoDocumentSettings
from endorsum.endorsement.coverage import Coverage
from endorsum.endorsement.dossier import Dossier, Line
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.votes import Candidate
from endorsum.english.titles import bare_title, tells_news
from endorsum.english.wording import is_statement

OPENING_LINES = 2


@dataclass(frozen=True)
class Passage:
    """A line, or else a title, with the votes of each token."""

    line: Line | None
    text: str
    tokens: list[int]
    votes: list[float]


def character_votes(candidate: Candidate, trust: Mapping[str, float]) -> np.ndarray:
    """Each segment adds the trust in its endorser, which `trust` holds by article id. One left out adds none."""
    size, segments = len(candidate.article.text) + 1, candidate.endorsement.segments
    weights = [trust.get(segment.endorser, 0) for segment in segments]
    starts, ends = (np.bincount(np.array([each[side] for each in segments], int), weights, size) for side in (0, 1))
    return (starts - ends).cumsum().round(6)


def most_votes(votes: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """The highest count within each of spans [any number, 2], none of which holds the last character."""
    return np.maximum.reduceat(votes, spans.ravel())[::2] * (spans[:, 0] < spans[:, 1])


class Voted:
    """The votes of every character of an event's articles, which lie end to end."""

    def __init__(self, dossier: Dossier, tokenizer: Tokenizer) -> None:
        candidates = dossier.candidates
        self.lines = dossier.lines
        self.tokenizer = tokenizer
        trust = {candidate.article.id: candidate.trust for candidate in candidates}
        votes = np.concatenate([character_votes(candidate, trust) for candidate in candidates])
        firsts = accumulate((len(candidate.article.text) + 1 for candidate in candidates), initial=0)
        spans = np.concatenate(
            [end_to_end(each.sentences).reshape(-1, 2) + first for each, first in zip(candidates, firsts, strict=False)]
        )
        self.is_endorsed = most_votes(votes, spans) > 0
        text = "".join(f"{candidate.article.text} " for candidate in candidates)
        spaces = np.strings.isspace(np.array([text]).view("U1"))
        kept = np.flatnonzero(~(spaces & np.append(False, spaces[:-1])))  # what single spacing leaves
        self.votes = np.append(votes[kept], 0)
        self.spans = kept.searchsorted(spans)

    def passages(self, endorsed: bool) -> list[Passage]:
        return self.of([line for line in self.lines if self.is_endorsed[line.place] == endorsed])

    def of(self, lines: Sequence[Line]) -> list[Passage]:
        """The aligner has another tokenizer, so votes pass by characters: a token has the most of any of its own."""
        if not lines:
            return []
        tokens, offsets = self.tokenizer.encode_inside([line.text for line in lines], [0] * len(lines))
        starts, ends = self.spans[[line.place for line in lines]].T
        # Naming a day changes a line's length a little, and its votes stretch with it.
        stretch = (ends - starts) / [len(line.text) for line in lines]
        owners = np.repeat(np.arange(len(lines)), list(map(len, tokens)))[:, None]
        counts = iter(most_votes(self.votes, (offsets * stretch[owners]).round().astype(int) + starts[owners]).tolist())
        return [
            Passage(line, line.text, own, list(islice(counts, len(own))))
            for line, own in zip(lines, tokens, strict=True)
        ]


class Selection:
    """Sentences taken so far, within a budget of tokens."""

    def __init__(self, dossier: Dossier, settings: PseudoDocumentSettings) -> None:
        self.dossier, self.room, self.repeat_share = dossier, settings.tokens - 2, settings.repeat_share
        self.coverage = Coverage(dossier.weights if settings.ranking == "coverage" else {})
        self.taken: list[Passage] = []
        self.words = 0
        # An abstractor that writes prose copies what it reads, so it reads only what could be published.
        self.needs_statements = settings.openings > 0

    def offer(self, passage: Passage, may_repeat: bool = False) -> None:
        line = passage.line
        if self.needs_statements and line and (line.starts_in_quotation or not is_statement(line.text)):
            return
        concepts = self.dossier.concepts(passage.text)
        repeats = self.taken and self.repeat_share is not None and self.coverage.repeats(concepts, self.repeat_share)
        if len(passage.tokens) <= self.room and (may_repeat or not repeats) and passage not in self.taken:
            self.taken.append(passage)
            self.room -= len(passage.tokens)
            self.coverage.add(concepts)
            self.words += concepts.length


def openings(ledes: Ledes, voted: Voted, count: int) -> Iterator[Passage]:
    """The title, the lede and the next line of the best-endorsed articles."""
    for lede in ledes.best_first[:count]:
        title = bare_title(lede.article)
        if tells_news(title):
            [tokens], _ = voted.tokenizer.encode_inside([f"{title} |"], [0])
            yield Passage(None, f"{title} |", tokens, [0] * len(tokens))
        story = ledes.dossier.stories[lede.article.id]
        yield from voted.of(story[story.index(lede) :][:OPENING_LINES])


def pseudo_document(
    ledes: Ledes, tokenizer: Tokenizer, settings: PseudoDocumentSettings, words: int, positions: int | None = None
) -> list[Passage]:
    """Openings, then endorsed lines in chronological order, up to the budget or a model's `positions`.

    Lines rank by the weight of the concepts that they add. Without weights, or on a tie, their votes decide.
    """
    dossier = ledes.dossier
    settings = replace(settings, tokens=min(settings.tokens, positions or settings.tokens))
    selection = Selection(dossier, settings)
    voted = Voted(dossier, tokenizer)
    for passage in openings(ledes, voted, settings.openings):
        selection.offer(passage, may_repeat=True)
    opening_count = len(selection.taken)

    endorsed = sorted(voted.passages(endorsed=True), key=lambda passage: -sum(passage.votes))
    for place in selection.coverage.by_gain([dossier.concepts(passage.text) for passage in endorsed]):
        selection.offer(endorsed[place])

    # With nothing endorsed, or too little for a summary of this length, the earliest text fills in.
    is_empty = not selection.taken
    wanted = settings.tokens if is_empty else settings.min_words_ratio * words
    if selection.words < wanted:
        others = voted.of(dossier.stories[dossier.lines[0].article.id]) if is_empty else voted.passages(endorsed=False)
        for passage in others:
            selection.offer(passage)
            if selection.words >= wanted:
                break
    if not selection.taken:  # no line fits the budget
        return (voted.passages(endorsed=True) or voted.of(dossier.lines[:1]))[:1]
    rest = sorted(selection.taken[opening_count:], key=lambda passage: passage.line.place if passage.line else 0)
    return selection.taken[:opening_count] + rest
