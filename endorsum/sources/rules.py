"""The settings that decide how a record is read, and whether its article is let in."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from endorsum.config import Settings
from endorsum.errors import InputError, SettingError
from endorsum.events.copies import host_of
from endorsum.events.trust import Trust, trust_in
from endorsum.records import Article
from endorsum.sources.columns import Columns
from endorsum.sources.fields import read_time

TIME_OF_DAY = re.compile(r"\d:\d|T\d|\d{9}")


@dataclass(frozen=True)
class Rules:
    trust: Trust = field(default_factory=dict)
    columns: Columns = field(default_factory=dict)
    since: datetime | None = None
    until: datetime | None = None
    max_articles: int | None = None

    @classmethod
    def of(cls, settings: Settings) -> "Rules":
        given = settings.input
        try:
            since, until = read_time("--since", given.since), read_time("--until", given.until)
            if until and not TIME_OF_DAY.search(given.until or ""):
                until += timedelta(days=1, microseconds=-1)
        except (InputError, OverflowError) as error:
            raise SettingError(str(error)) from None
        if since and until and since > until:
            raise SettingError(f"--since {given.since} is after --until {given.until}")
        return cls(settings.votes.trust, dict(given.columns.items()), since, until, given.max_articles)

    def check(self, article: Article) -> None:
        if not trust_in(article, self.trust):
            raise InputError(f"votes.trust blocks {host_of(article.url)}")
        if article.time and self.since and article.time < self.since:
            raise InputError(f"published before --since: {article.time:%Y-%m-%d %H:%M} UTC")
        if article.time and self.until and article.time > self.until:
            raise InputError(f"published after --until: {article.time:%Y-%m-%d %H:%M} UTC")


NO_RULES = Rules()
