"""Turning one record, in our layout or WCEP's, into an event. Files and the Python API both come here."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from endorsum.errors import InputError
from endorsum.events.copies import mark_copies, source_of
from endorsum.events.trust import NO_TRUST, Trust, trust_in
from endorsum.records import Article, Event, Rejection
from endorsum.sources.fields import kind_of, read_label, read_text, read_time
from endorsum.text import WORD, digest

MAX_ARTICLES = 10_000
MAX_ARTICLE_CHARACTERS = 2_000_000


class Reading(NamedTuple):
    """What came of one record: its event, if any article was usable, and whatever was not."""

    where: str
    event: Event | None
    rejections: list[Rejection]


def read_event(record: object, source: str, where: str, trust: Trust = NO_TRUST) -> Reading:
    event_id = None
    try:
        fields = fields_of(record, "an event")
        event_id = read_label("id", fields.get("id", fields.get("event_id")))
        listed = fields.get("articles")
        if not isinstance(listed, list | tuple):
            raise InputError(
                f"articles must be a list, not {kind_of(listed)}" if "articles" in fields else "no articles field"
            )
        if not 0 < len(listed) <= MAX_ARTICLES:
            raise InputError(f"an event holds 1 to {MAX_ARTICLES:,} articles, not {len(listed):,}")
    except InputError as error:
        return Reading(where, None, [Rejection(source, where, str(error), event_id)])

    articles: dict[str, Article] = {}
    faults: list[tuple[str, str]] = []

    def time_in(value: object, name: str, place: str) -> datetime | None:
        """A bad time is reported, but costs only itself: one feed's way with dates must not lose its articles."""
        try:
            return read_time(name, value)
        except InputError as error:
            faults.append((place, f"{error}; kept without a time"))
            return None

    for number, item in enumerate(listed, 1):
        place = f"{where}, article {number}"
        try:
            given = {"text": item} if isinstance(item, str) else fields_of(item, "an article")
            article = identified(read_article(given), number, articles)
            if not trust_in(article, trust):
                raise InputError(f"votes.trust blocks {source_of(article)}")
            articles[article.id] = replace(article, time=time_in(given.get("time"), "time", place))
        except InputError as error:
            faults.append((place, str(error)))
    event = None
    if articles:
        event_id = event_id or digest(sorted(digest(article.id, article.text) for article in articles.values()))
        time = max((article.time for article in articles.values() if article.time), default=None)
        time = time or time_in(fields.get("date", fields.get("time")), "date", where)
        event = Event(mark_copies(list(articles.values())), event_id, time)
    return Reading(where, event, [Rejection(source, place, reason, event_id) for place, reason in faults])


def fields_of(record: object, what: str) -> Mapping[str, object]:
    """The fields that have a value, by lower-case name. pandas writes a missing value as NaN."""
    fields = vars(record) if isinstance(record, Article | Event) else record
    if not isinstance(fields, Mapping):
        raise InputError(f"{what} must be an object, not {kind_of(record)}")
    present = {key: value for key, value in fields.items() if not is_missing(value)}
    # A name that is already in lower case wins over its other spellings.
    return {**{str(key).strip().lower(): value for key, value in present.items()}, **present}


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def read_article(fields: Mapping[str, object]) -> Article:
    text = read_text("text", fields.get("text"))
    if text is None or not WORD.search(text):
        raise InputError("the text is empty" if "text" in fields else "the text is missing")
    if len(text) > MAX_ARTICLE_CHARACTERS:
        raise InputError(f"the text is over {MAX_ARTICLE_CHARACTERS:,} characters")
    return Article(
        text,
        id=read_label("id", fields.get("id")) or "",
        title=read_label("title", fields.get("title")),
        url=read_text("url", fields.get("url")),
    )


def identified(article: Article, number: int, earlier: Mapping[str, Article]) -> Article:
    if article.id in earlier:
        raise InputError(f"an earlier article of this event has the id {article.id!r}")
    if article.id:
        return article
    derived = digest(article.text, article.title, article.url)
    return replace(article, id=f"{derived}-{number}" if derived in earlier else derived)
