"""The best endorsed title of an event."""

from collections import Counter
from collections.abc import Iterable

from endorsum.records import Article, Synopsis
from endorsum.text import content_words

# A title counts as this long at least, so that one well-endorsed word does not beat a whole headline.
SHORTEST_TITLE = 5


def choose_headline(articles: Iterable[Article], synopses: Iterable[Synopsis]) -> str | None:
    """The title whose content words are, on average, in the most synopses."""
    holders = Counter(word for synopsis in synopses for word in content_words(synopsis.text))

    def support(title: str) -> float:
        words = content_words(title)
        return sum(holders[word] for word in words) / max(len(words), SHORTEST_TITLE)

    return max((article.title for article in articles if article.title), key=support, default=None)
