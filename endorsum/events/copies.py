"""Copies of one text, and the independent sources that are left without them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from endorsum.events.order import chronological
from endorsum.events.sketches import first_copies, shingles, sketch
from endorsum.events.words import Words
from endorsum.records import Article, Event
from endorsum.text import NUMBER, WORD

# A copy that is this much longer is the whole of a text that was cut.
FULLER = 1.3
# Reserved for sample data, where each subdomain stands for another publisher.
SAMPLE_DOMAINS = ("example.com", "example.net", "example.org")
# A page's own counters, which change between two visits while the story does not.
COUNTER = re.compile(r"\s*(?:(?:comment|view|share|like|reaction)s?\b|(?:sec|min|h|day)\w* ago\b)")

Figures = dict[tuple[str, ...], str]


def mark_copies(articles: Sequence[Article], known: Sequence[Article] = ()) -> list[Article]:
    """Of texts that are nearly the same, the earliest stands for the others, unless a later one revises it.

    `known` articles are marked already, count as the earliest, and come first in the result.
    """
    ordered = [*known, *chronological(articles)]
    by_id, texts = {each.id: each for each in ordered}, {each.text for each in known}
    stand_ins = {each.id: each.copy_of for each in known if each.copy_of}

    def original(article: Article) -> Article:
        while article.id in stand_ins:
            article = by_id[stand_ins[article.id]]
        return article

    compared = [shingles(Words.of(each.text)) for each in ordered] if articles and len(ordered) > 1 else []
    firsts = first_copies(sketch(compared), compared).tolist() if compared else []
    growing = {first for place, first in enumerate(firsts) if first != place >= len(known)}
    told = defaultdict[int, set[object]](set)
    for place, (first, article) in enumerate(zip(firsts, ordered, strict=False)):
        if first not in growing:
            continue
        figures = figures_in_context(article.text)
        if place >= len(known) and (standing := original(ordered[first])) is not article:
            if article.text not in texts and revises(article, figures, standing, told[first]):
                stand_ins[standing.id] = article.id
            else:
                stand_ins[article.id] = standing.id
        texts.add(article.text)
        told[first].update(figures.items())
    return [replace(each, copy_of=original(each).id if each.id in stand_ins else None) for each in (*known, *articles)]


def revises(copy: Article, figures: Figures, original: Article, told: set[object]) -> bool:
    """Whether it is much fuller, or has another figure between the same words, as an updated death toll has.

    A late reprint goes back to figures that earlier copies have `told`, and revises nothing.
    """
    if copy.time and original.time and copy.time < original.time:
        return False
    old = figures_in_context(original.text)
    changed = {(context, figure) for context, figure in figures.items() if old.get(context, figure) != figure}
    return bool(changed - told) if changed else len(copy.text) > FULLER * len(original.text)


def figures_in_context(text: str) -> Figures:
    text, figures = text.casefold(), Figures()
    for figure in NUMBER.finditer(text):
        before = WORD.findall(text, max(0, figure.start() - 40), figure.start())[-2:]
        context = *before, *WORD.findall(text, figure.end(), figure.end() + 20)[:1]
        # A date or a time of day is no figure of the story.
        if all(map(str.isalpha, context)) and not COUNTER.match(text, figure.end()):
            figures.setdefault(context, figure[0])
    return figures


def originals(event: Event) -> list[Article]:
    """The articles that are no copies, in chronological order."""
    return chronological(article for article in event.articles if article.copy_of is None)


@lru_cache(2**14)
def host_of(url: str | None) -> str | None:
    url = (url or "").strip()
    with suppress(ValueError):
        return (urlsplit(url if "//" in url else f"//{url}").hostname or "").rstrip(".").removeprefix("www.") or None
    return None


@cache
def public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList  # the engine's benchmarks run without it

    return PublicSuffixList()


@lru_cache(2**14)
def domain_of(host: str) -> str:
    """The name that its owner registered: bbc.co.uk for news.bbc.co.uk."""
    with suppress(ValueError):
        return str(ip_address(host))
    domain = public_suffixes().privatesuffix(host)
    return host if domain in (None, *SAMPLE_DOMAINS) else domain


def publisher_of(article: Article) -> str:
    """The article's domain. Without one, it is a source of its own."""
    host = host_of(article.url)
    return domain_of(host) if host else f"article {article.id}"


def count_sources(event: Event) -> int:
    return len({publisher_of(article) for article in originals(event)})
