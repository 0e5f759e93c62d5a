"""How much a source's vote weighs."""

from collections.abc import Mapping
from types import MappingProxyType

from endorsum.events.copies import host_of
from endorsum.records import Article

Trust = Mapping[str, float]  # by domain; 0 blocks it
NO_TRUST: Trust = MappingProxyType({})


def trust_in(article: Article, trust: Trust) -> float:
    """That of the longest listed domain that the article's host is, or lies under. Otherwise 1."""
    labels = (host_of(article.url) or "").split(".") if trust else []
    domains = (".".join(labels[first:]) for first in range(len(labels)))
    return next((trust[domain] for domain in domains if domain in trust), 1.0)
