"""Turning one record into an event or an article. Files and the Python API both come here."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from endorsum.errors import InputError
from endorsum.events.copies import mark_copies
from endorsum.events.order import latest_time
from endorsum.records import MAX_ARTICLE_CHARACTERS, MAX_ARTICLES, Article, Event, Rejection
from endorsum.sources.columns import article_fields, fields_of, no_text_column
from endorsum.sources.fields import kind_of, read_label, read_text, read_time, read_title
from endorsum.sources.markup import plain_text
from endorsum.sources.rules import NO_RULES, Rules
from endorsum.sources.screening import check_is_news
from endorsum.sources.texts import MULTI_NEWS_SEPARATOR, multi_news_articles
from endorsum.text import WORD, digest


class Reading(NamedTuple):
    """What came of one record: its usable articles, if any, and whatever was not.

    A record of one article gives an event that is not whole, and has no id unless the record names one.
    """

    where: str
    event: Event | None
    rejections: list[Rejection]
    is_whole: bool = True


def read_event(record: object, source: str, where: str, rules: Rules = NO_RULES) -> Reading:
    """An event that is ready to be summarized."""
    reading = RecordReader(source, where, rules).read(record, may_be_flat=False)
    event = reading.event
    return reading._replace(event=event and replace(event, articles=mark_copies(event.articles)))


class RecordReader:
    def __init__(self, source: str, where: str, rules: Rules) -> None:
        self.source, self.where, self.rules = source, where, rules
        self.faults: list[tuple[str, str]] = []
        self.event_id: str | None = None

    def read(self, record: object, may_be_flat: bool = True) -> Reading:
        event, is_whole = None, True
        try:
            if isinstance(record, InputError):
                raise record
            fields = fields_of(record, "a record")
            if isinstance(text := fields.get("document"), str) and MULTI_NEWS_SEPARATOR.search(text):
                fields["articles"] = multi_news_articles(text)
            is_whole = "articles" in fields or not may_be_flat
            event = self.whole_event(fields) if is_whole else self.lone_article(fields)
        except InputError as error:
            self.faults = [*(self.faults if is_whole else []), (self.where, str(error))]
        rejections = [Rejection(self.source, place, reason, self.event_id) for place, reason in self.faults]
        return Reading(self.where, event, rejections, is_whole)

    def lone_article(self, record: Mapping[str, object]) -> Event:
        fields = article_fields(record, self.rules.columns)
        self.event_id = read_label("event_id", fields.get("event_id"))
        if "text" not in fields:
            raise InputError(f"the text is missing: {no_text_column(self.rules.columns)}")
        article = self.article(fields, self.where)
        if not self.event_id:
            check_is_news(article.text)
        return Event([replace(article, id=article.id or content_id(article))], self.event_id or "")

    def whole_event(self, fields: Mapping[str, object]) -> Event | None:
        self.event_id = given_id(fields)
        listed = fields.get("articles")
        if not isinstance(listed, list | tuple):
            raise InputError(
                "no articles field" if listed is None else f"articles must be a list, not {kind_of(listed)}"
            )
        if not 0 < len(listed) <= MAX_ARTICLES:
            raise InputError(f"an event holds 1 to {MAX_ARTICLES:,} articles, not {len(listed):,}")
        articles, labelled = dict[str, Article](), set[str | None]()
        for number, item in enumerate(listed, 1):
            place = f"{self.where}, article {number}"
            try:
                if isinstance(item, str):
                    given: Mapping[str, object] = {"text": item}
                else:
                    given = article_fields(fields_of(item, "an article"), self.rules.columns)
                if (label := read_label("id", given.get("id"))) in articles:
                    raise InputError(f"an earlier article of this event has the id {label!r}")
                article = self.article(given, place)
                name = article.id or content_id(article)
                name = f"{name}-{number}" if name in articles else name
                articles[name] = replace(article, id=name)
                labelled.add(label)
            except InputError as error:
                self.faults.append((place, str(error)))
        if not articles:
            return None
        self.event_id = self.event_id or digest(sorted(digest(each.id, each.text) for each in articles.values()))
        if (most := self.rules.max_articles) and len(articles) > most:
            # In WCEP, those without an id are the ones that the summary's writer cited.
            drawn = set(sorted(articles, key=lambda name: (name in labelled, digest(self.event_id, name)))[:most])
            articles = {name: article for name, article in articles.items() if name in drawn}
        time = latest_time(articles.values()) or self.time("date", fields.get("date", fields.get("time")), self.where)
        return Event(list(articles.values()), self.event_id, time)

    def article(self, fields: Mapping[str, object], place: str) -> Article:
        text = read_text("text", fields.get("text"))
        if text and len(text) > MAX_ARTICLE_CHARACTERS:
            raise InputError(f"the text is over {MAX_ARTICLE_CHARACTERS:,} characters")
        text = plain_text(text or "")
        if not WORD.search(text):
            raise InputError("the text is empty" if "text" in fields else "the text is missing")
        article = Article(
            text,
            id=read_label("id", fields.get("id")) or "",
            title=read_title(fields.get("title")),
            url=read_label("url", fields.get("url")),
            time=self.time("time", fields.get("time"), place),
        )
        self.rules.check(article)
        return article

    def time(self, name: str, value: object, place: str) -> datetime | None:
        """A bad time is reported, but costs only itself: one feed's way with dates must not lose its articles."""
        try:
            return read_time(name, value)
        except InputError as error:
            self.faults.append((place, f"{error}; kept without a time"))
            return None


def given_id(event: Mapping[str, object]) -> str | None:
    return read_label("id", event.get("id", event.get("eventid")))


def content_id(article: Article) -> str:
    return digest(article.text, article.title, article.url)
