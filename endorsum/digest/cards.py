"""An event as the front page, the search and the feed show it."""

import textwrap
from dataclasses import dataclass
from datetime import datetime

from endorsum.output.tables import Row
from endorsum.text import digest

HEADLINE_CHARACTERS = 110


@dataclass(frozen=True)
class Card:
    """`key` stands for the event's id, which may be any text, in paths and in the feed."""

    key: str
    headline: str
    summary: str
    sources: int
    articles: int
    time: datetime | None
    status: str

    @classmethod
    def of(cls, row: Row) -> "Card":
        opening = row["sentences"][0]["text"]
        headline = row["headline"] or textwrap.wrap(opening, HEADLINE_CHARACTERS, max_lines=1, placeholder="…")[0]
        key, articles = digest(row["event_id"]), len(row["article_ids"])
        return cls(key, headline, row["summary"], row["sources"], articles, row["time"], row["status"])

    @property
    def page(self) -> str:
        return f"events/{self.key}.html"

    @property
    def rank(self) -> tuple[float, ...]:
        return -self.sources, -self.articles, -self.time.timestamp() if self.time else 0
