"""An event's sentences, indexed by their concepts, and the weight of each concept."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from endorsum.endorsement.coverage import Concepts, Weights, concept_weights
from endorsum.endorsement.votes import Candidate
from endorsum.english.attribution import without_own_reporter
from endorsum.english.days import local_days, with_days_named
from endorsum.english.sentences import written_sentences
from endorsum.english.story import story_sentences
from endorsum.english.wording import start_in_quotation
from endorsum.events.copies import host_of
from endorsum.records import Article, Endorsement, Span
from endorsum.text import WORD, single_spaced

# Over a longer event, a weekday could mean two days.
WEEKDAYS_LAST = timedelta(days=6)


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence of an article's story, as it would be published. `place` grows in chronological order."""

    place: int
    article: Article
    span: Span
    text: str
    concepts: Concepts
    starts_in_quotation: bool

    @property
    def original(self) -> str:
        return single_spaced(self.article.text[self.span.start : self.span.end])


class Dossier:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.candidates = candidates
        self.known: dict[str, Concepts] = {}
        self.lines: list[Line] = []
        self.stories: dict[str, list[Line]] = {}  # by article id
        articles = [each.article for each in candidates]
        times = [article.time for article in articles if article.time]
        self.duration = max(times) - min(times) if times else timedelta()
        self.days = dict(zip((article.id for article in articles), local_days(articles), strict=True))
        for candidate in candidates:
            story = list(self.read(candidate, first=len(self.lines)))
            self.stories[candidate.article.id] = story
            self.lines += story

    @classmethod
    def of(cls, articles: Sequence[Article]) -> "Dossier":
        """With nothing endorsed."""
        stories = zip(articles, story_sentences(articles), strict=True)
        return cls([Candidate(article, spans, Endorsement(article.id, None, [])) for article, spans in stories])

    def read(self, candidate: Candidate, first: int) -> Iterator[Line]:
        whole = candidate.article.text
        quoted = start_in_quotation(whole, candidate.sentences)
        for place, (span, is_quoted) in enumerate(zip(candidate.sentences, quoted, strict=True), first):
            text = without_own_reporter(single_spaced(whole[span.start : span.end]), host_of(candidate.article.url))
            text = text if is_quoted else self.with_days_named(text, candidate.article)
            if whole.startswith(",", span.end):  # the whole clauses of a teaser
                text += "."
            yield Line(place, candidate.article, span, text, self.concepts(text), is_quoted)

    def with_days_named(self, text: str, article: Article) -> str:
        return with_days_named(text, self.days[article.id], by_date=self.duration > WEEKDAYS_LAST)

    def concepts(self, text: str) -> Concepts:
        if text not in self.known:
            self.known[text] = Concepts.of(text)
        return self.known[text]

    def before(self, line: Line) -> list[Line]:
        """The lines of its article that come before it."""
        story = self.stories[line.article.id]
        return story[: line.place - story[0].place]

    @cached_property
    def weights(self) -> Weights:
        """A concept gains from each article that holds it, and again from its synopsis and its first sentence."""
        return concept_weights((self.parts(candidate), candidate.trust) for candidate in self.candidates)

    def parts(self, candidate: Candidate) -> list[list[Concepts]]:
        story = [line.concepts for line in self.stories[candidate.article.id]]
        synopsis = candidate.endorsement.synopsis
        sentences = written_sentences(synopsis.text, candidate.article.text) if synopsis else []
        return [story, story[:1], list(map(self.concepts, sentences))]

    @cached_property
    def holders(self) -> dict[str, list[Line]]:
        """The lines that hold each word."""
        holders = defaultdict(list)
        for line in self.lines:
            for word in line.concepts.words:
                holders[word].append(line)
        return holders

    @cached_property
    def spellings(self) -> set[str]:
        """Every word, in the letter case that it has."""
        return {word for line in self.lines for word in WORD.findall(line.text)}
