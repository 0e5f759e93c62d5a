"""What passes between the stages. Every span counts characters of an article's stored text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Literal, NamedTuple

Origin = Literal["abstractor", "article", "given", "synopsis"]  # only stores of format 1 have the last
Role = Literal["drawn", "agrees"]
Status = Literal["new", "updated", "unchanged"]

MAX_ARTICLES, MAX_ARTICLE_CHARACTERS = 10_000, 2_000_000


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Article:
    """An empty id is derived from the content when the article is read."""

    text: str
    id: str = ""
    title: str | None = None
    time: datetime | None = None
    url: str | None = None
    copy_of: str | None = None


@dataclass(frozen=True)
class Event:
    articles: Sequence[Article]
    id: str = ""
    time: datetime | None = None


@dataclass(frozen=True)
class Story:
    """An event as a night stores it. It has no status if it has too few sources to be summarized."""

    event: Event
    status: Status | None = "new"
    grouped_by_user: bool = True
    quiet_nights: int = 0


class Segment(NamedTuple):
    """A run of text, and the id of the article whose synopsis endorses it."""

    start: int
    end: int
    endorser: str


class Votes(NamedTuple):
    start: int
    end: int
    votes: int


@dataclass(frozen=True)
class Synopsis:
    """`key` digests the article's text, the model and the settings: equal keys, equal synopses."""

    text: str
    key: str


@dataclass(frozen=True)
class Endorsement:
    """An article's own synopsis, if it is an endorser, and what the event's synopses endorse in it."""

    article_id: str
    synopsis: Synopsis | None
    segments: Sequence[Segment]

    @property
    def votes(self) -> list[Votes]:
        return votes_of(self.segments)


def votes_of(segments: Sequence[Segment]) -> list[Votes]:
    """The endorsed stretches of an article, in order, each with its number of votes."""
    changes = Counter(segment.start for segment in segments)
    changes.subtract(segment.end for segment in segments)
    stretches, count = [], 0
    for start, end in pairwise(sorted(changes)):
        if count := count + changes[start]:
            stretches.append(Votes(start, end, count))
    return stretches


@dataclass(frozen=True)
class Citation:
    """A sentence of an article. A store of format 1 has no `role`, and no store has `text`."""

    article_id: str
    start: int
    end: int
    role: Role | None = None
    text: str = ""

    def __iter__(self) -> Iterator[str | int]:
        """It unpacks as its place."""
        return iter((self.article_id, self.start, self.end))


@dataclass(frozen=True)
class Sentence:
    text: str
    origin: Origin
    citations: Sequence[Citation]


@dataclass(frozen=True)
class Rejection:
    source: str
    where: str
    reason: str
    event_id: str | None = None

    def __str__(self) -> str:
        return f"{', '.join(filter(None, (self.source, self.where)))}: {self.reason}"


@dataclass(frozen=True)
class Summary:
    event_id: str
    headline: str | None
    sentences: Sequence[Sentence]
    time: datetime | None
    sources: int
    article_ids: Sequence[str]
    endorsements: Sequence[Endorsement]
    pseudo_document: str
    rejected: Sequence[Rejection] = ()

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def synopses(self) -> dict[str, str]:
        """Each endorser's synopsis, by article id."""
        return {each.article_id: each.synopsis.text for each in self.endorsements if each.synopsis}

    @property
    def votes(self) -> dict[str, list[Votes]]:
        """Each article's endorsed stretches, by article id."""
        return {each.article_id: each.votes for each in self.endorsements}

    def __str__(self) -> str:
        return self.text
