"""What an event's page shows of its articles: sentences, shaded by votes, with their endorsers."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from endorsum.english.sentences import sentence_spans
from endorsum.events.copies import host_of
from endorsum.records import Article, Citation, Endorsement, Segment, Span, votes_of

SHADES = 4
# Besides the cited sentences. The text is the publisher's.
MOST_EXCERPTS, MOST_OF_ARTICLE = 4, 1 / 3
MOST_EXCERPTED_ARTICLES = 40


@dataclass(frozen=True)
class Stretch:
    text: str
    votes: int
    shade: int


@dataclass(frozen=True)
class Excerpt:
    """A sentence. `endorsers` are articles' numbers on the page."""

    stretches: Sequence[Stretch]
    endorsers: Sequence[int]
    follows_a_gap: bool


@dataclass(frozen=True)
class Report:
    """An article that is no copy."""

    number: int
    article: Article
    copies: Sequence[Article]
    excerpts: Sequence[Excerpt]

    @property
    def name(self) -> str:
        return host_of(self.article.url) or f"Source {self.number}"


def reports(
    articles: Sequence[Article], endorsements: Sequence[Endorsement], citations: Sequence[Citation], is_whole: bool
) -> dict[str, Report]:
    """By article id, the most cited first."""
    cited, copies = defaultdict[str, set[Span]](set), defaultdict[str | None, list[Article]](list)
    for each in citations:
        cited[each.article_id].add(Span(each.start, each.end))
    for article in articles:
        copies[article.copy_of].append(article)
    ordered = sorted(copies[None], key=lambda article: -len(cited[article.id]))
    numbers = {article.id: number for number, article in enumerate(ordered, 1)}
    segments, voters = (
        {each.article_id: each.segments for each in endorsements},
        sum(bool(e.synopsis) for e in endorsements),
    )
    shown = {}
    for number, article in enumerate(ordered, 1):
        own, found = segments.get(article.id, ()), []
        if is_whole or number <= MOST_EXCERPTED_ARTICLES:
            found = excerpts(article.text, own, None if is_whole else cited[article.id], numbers, voters)
        shown[article.id] = Report(number, article, copies[article.id], found)
    return shown


def excerpts(
    text: str, segments: Sequence[Segment], cited: set[Span] | None, numbers: Mapping[str, int], voters: int
) -> list[Excerpt]:
    """Every sentence if `cited` is None. Otherwise those, and the most endorsed of the rest."""
    spans = sentence_spans(text)
    starts, within = [span.start for span in spans], defaultdict[int, list[Segment]](list)
    for segment in segments:
        within[max(0, bisect_right(starts, segment.start) - 1)].append(segment)
    places = set(range(len(spans)))
    if cited is not None:
        places = {place for place in places if spans[place] in cited}
        room = MOST_OF_ARTICLE * len(text) - sum(span.end - span.start for span in cited)
        weights = Counter(
            {place: sum(s.end - s.start for s in own) for place, own in within.items() if place not in places}
        )
        for place, _ in weights.most_common(MOST_EXCERPTS):
            if (length := spans[place].end - spans[place].start) <= room:
                places.add(place)
                room -= length
    return [
        Excerpt(
            stretches(text, spans[place], within[place], voters),
            sorted({numbers[segment.endorser] for segment in within[place]}),
            follows_a_gap=place > 0 and place - 1 not in places,
        )
        for place in sorted(places)
    ]


def stretches(text: str, sentence: Span, segments: Sequence[Segment], voters: int) -> list[Stretch]:
    votes = {each.start: each.votes for each in votes_of(segments)}
    edges = {edge for segment in segments for edge in segment[:2] if sentence.start < edge < sentence.end}
    return [
        Stretch(text[start:end], votes.get(start, 0), ceil(SHADES * votes.get(start, 0) / max(voters, 2)))
        for start, end in pairwise(sorted(edges | {*sentence}))
    ]
