"""Who endorses, whose articles they vote on, and the segments that they endorse."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from endorsum.config import Settings, VoteSettings
from endorsum.endorsement.align import Aligner, tokenize
from endorsum.endorsement.segments import best_runs
from endorsum.events.copies import source_of
from endorsum.records import Article, Endorsement, Segment, Span, Synopsis
from endorsum.text import digest


@dataclass(frozen=True)
class Candidate:
    """An article with its sentences and what is endorsed in them."""

    article: Article
    sentences: Sequence[Span]
    endorsement: Endorsement


def choose_endorsers(articles: Sequence[Article], limit: int) -> list[Article]:
    """One article of every source before a second of any.

    Within a round the digest of the text decides. That samples the whole event evenly, and keeps
    the choice, and so the synopses, as other articles come and go.
    """
    taken: Counter[str] = Counter()
    rounds = {}
    for article in sorted(articles, key=lambda article: digest(article.text)):
        source = source_of(article)
        rounds[article.id] = taken[source]
        taken[source] += 1
    chosen = set(sorted(rounds, key=rounds.__getitem__)[:limit])
    return [article for article in articles if article.id in chosen]


def may_vote(endorser: int, candidate: int, settings: VoteSettings) -> bool:
    """Both are places in chronological order."""
    if endorser == candidate:
        return settings.own_article
    return settings.pattern == "reciprocal" or endorser > candidate


def endorse(
    articles: Sequence[Article], synopses: Mapping[str, Synopsis], aligner: Aligner, settings: Settings
) -> Iterator[Candidate]:
    """`articles` are in chronological order; `synopses` holds the endorsers' by article id."""
    endorsers = [place for place, article in enumerate(articles) if article.id in synopses]
    texts = [tokenize(aligner.tokenizer, article.text) for article in articles]
    scores = aligner.scores(texts, [tokenize(aligner.tokenizer, synopses[articles[at].id].text) for at in endorsers])
    for place, (article, text, score) in enumerate(zip(articles, texts, scores, strict=True)):
        runs = best_runs(score, list(map(len, text.tokens)), aligner.delta, settings.alignment.min_segment_tokens)
        segments = [
            Segment(text.offsets[first].start, text.offsets[after - 1].end, articles[endorsers[synopsis]].id)
            for synopsis, first, after in runs
            if may_vote(endorsers[synopsis], place, settings.votes)
        ]
        yield Candidate(article, text.sentences, Endorsement(article.id, synopses.get(article.id), segments))
