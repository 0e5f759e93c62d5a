"""Copies of one text, and the independent sources that are left without them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from endorsum.events.order import chronological
from endorsum.records import Article, Event
from endorsum.text import single_spaced


def mark_copies(articles: Sequence[Article]) -> list[Article]:
    """Texts that differ only in spacing or letter case are copies of the earliest of them."""
    first: dict[str, str] = {}
    original = {
        each.id: first.setdefault(single_spaced(each.text).casefold(), each.id) for each in chronological(articles)
    }
    return [each if original[each.id] == each.id else replace(each, copy_of=original[each.id]) for each in articles]


def originals(event: Event) -> list[Article]:
    """The articles that are no copies, in chronological order."""
    return chronological(article for article in event.articles if article.copy_of is None)


def source_of(article: Article) -> str:
    """The article's domain. Without one, it is a source of its own."""
    url = (article.url or "").strip()
    with suppress(ValueError):
        if host := urlsplit(url if "//" in url else f"//{url}").hostname:
            return host.removeprefix("www.")
    return f"article {article.id}"


def count_sources(event: Event) -> int:
    return len({source_of(article) for article in originals(event)})
