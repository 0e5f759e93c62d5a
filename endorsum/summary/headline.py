"""The best endorsed title of an event."""

from collections import Counter
from collections.abc import Iterable

from endorsum.records import Article, Synopsis
from endorsum.summary.recency import tolls
from endorsum.text import content_words

# A title counts as this long at least, so that one well-endorsed word does not beat a whole headline.
SHORTEST_TITLE = 5


def choose_headline(articles: Iterable[Article], synopses: Iterable[Synopsis], summary: str) -> str | None:
    """The title whose content words are, on average, in the most synopses, unless `summary` has a higher toll."""
    holders = Counter(word for synopsis in synopses for word in content_words(synopsis.text))

    def support(title: str) -> float:
        words = content_words(title)
        return sum(holders[word] for word in words) / max(len(words), SHORTEST_TITLE)

    def is_current(title: str) -> bool:
        return max(tolls(title.lower()), default=toll) >= toll

    toll = max(tolls(summary), default=0)
    return max(filter(is_current, (each.title for each in articles if each.title)), key=support, default=None)
