"""Who endorses, and whose articles they vote on."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from endorsum.config import VoteSettings
from endorsum.events.copies import publisher_of
from endorsum.records import Article
from endorsum.text import digest


def choose_endorsers(articles: Sequence[Article], limit: int) -> list[Article]:
    """One article of every source before a second of any.

    Within a round the digest of the text decides. That samples the whole event evenly, and keeps
    the choice, and so the synopses, as other articles come and go.
    """
    taken: Counter[str] = Counter()
    rounds = {}
    for article in sorted(articles, key=lambda article: digest(article.text)):
        source = publisher_of(article)
        rounds[article.id] = taken[source]
        taken[source] += 1
    chosen = set(sorted(rounds, key=rounds.__getitem__)[:limit])
    return [article for article in articles if article.id in chosen]


def may_vote(endorsers: np.ndarray, candidates: np.ndarray, settings: VoteSettings) -> np.ndarray:
    """Both hold places in chronological order."""
    others = endorsers != candidates if settings.pattern == "reciprocal" else endorsers > candidates
    return others | (settings.own_article & (endorsers == candidates))
