"""Chronological order."""

from collections.abc import Iterable
from datetime import UTC, datetime

from endorsum.records import Article

UNDATED = datetime.min.replace(tzinfo=UTC)


def chronological(articles: Iterable[Article]) -> list[Article]:
    """By time, then as given. Undated articles come first."""
    return sorted(articles, key=lambda article: article.time or UNDATED)


def latest_time(articles: Iterable[Article]) -> datetime | None:
    return max((article.time for article in articles if article.time), default=None)
