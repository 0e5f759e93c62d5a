"""An event's sentences, indexed by their concepts, and the weight of each concept."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from endorsum.endorsement.coverage import Concepts, Weights, concept_weights
from endorsum.endorsement.votes import Candidate
from endorsum.records import Article, Span
from endorsum.text import single_spaced, written_sentences


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence of an article. `place` grows in chronological order."""

    place: int
    article: Article
    span: Span
    text: str
    concepts: Concepts


class Dossier:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.candidates = candidates
        self.known: dict[str, Concepts] = {}
        self.lines: list[Line] = []
        self.leads: list[Line] = []
        self.articles: list[list[Concepts]] = []
        for candidate in candidates:
            first = len(self.lines)
            for place, span in enumerate(candidate.sentences, first):
                text = single_spaced(candidate.article.text[span.start : span.end])
                self.lines.append(Line(place, candidate.article, span, text, self.concepts(text)))
            self.leads += self.lines[first : first + 1]
            self.articles.append([line.concepts for line in self.lines[first:]])

    def concepts(self, text: str) -> Concepts:
        if text not in self.known:
            self.known[text] = Concepts.of(text)
        return self.known[text]

    @cached_property
    def synopses(self) -> list[list[str]]:
        """The sentences of each candidate's synopsis, if it has one."""
        pairs = ((each.endorsement.synopsis, each.article) for each in self.candidates)
        return [written_sentences(synopsis.text, article.text) if synopsis else [] for synopsis, article in pairs]

    @cached_property
    def weights(self) -> Weights:
        """A concept gains from each article that holds it, and again from its synopsis and its first sentence."""
        return concept_weights(
            ([article, article[:1], list(map(self.concepts, synopsis))], candidate.trust)
            for candidate, article, synopsis in zip(self.candidates, self.articles, self.synopses, strict=True)
        )

    @cached_property
    def lead_weights(self) -> Weights:
        """What the articles open with, which is what happened."""
        return concept_weights(
            ([own[:1]], each.trust) for each, own in zip(self.candidates, self.articles, strict=True)
        )

    @cached_property
    def holders(self) -> dict[str, list[Line]]:
        """The lines that hold each word."""
        holders = defaultdict(list)
        for line in self.lines:
            for word in line.concepts.words:
                holders[word].append(line)
        return holders
