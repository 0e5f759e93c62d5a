"""Copies of one text, and the independent sources that are left without them."""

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
    for first, article in zip(firsts[len(known) :], ordered[len(known) :], strict=False):
        if (standing := original(ordered[first])) is not article:
            if article.text not in texts and revises(article, standing):
                stand_ins[standing.id] = article.id
            else:
                stand_ins[article.id] = standing.id
        texts.add(article.text)
    return [replace(each, copy_of=original(each).id if each.id in stand_ins else None) for each in (*known, *articles)]


def revises(copy: Article, original: Article) -> bool:
    """Whether it is much fuller, or has another figure between the same words, as an updated death toll has."""
    if copy.time and original.time and copy.time < original.time:
        return False
    new, old = figures_in_context(copy.text), figures_in_context(original.text)
    return len(copy.text) > FULLER * len(original.text) or any(new[each] != old[each] for each in new.keys() & old)


def figures_in_context(text: str) -> dict[tuple[str, ...], str]:
    text, figures = text.casefold(), dict[tuple[str, ...], str]()
    for figure in NUMBER.finditer(text):
        before = WORD.findall(text, max(0, figure.start() - 40), figure.start())[-2:]
        context = *before, *WORD.findall(text, figure.end(), figure.end() + 20)[:1]
        if all(map(str.isalpha, context)):  # a date or a time of day is no figure of the story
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


def source_of(article: Article) -> str:
    """The article's domain. Without one, it is a source of its own."""
    host = host_of(article.url)
    return domain_of(host) if host else f"article {article.id}"


def count_sources(event: Event) -> int:
    return len({source_of(article) for article in originals(event)})
