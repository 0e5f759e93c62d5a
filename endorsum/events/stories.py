"""An event's articles of tonight, joined to those of earlier nights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from endorsum.events.copies import count_sources, mark_copies, originals
from endorsum.events.order import latest_time
from endorsum.records import Article, Event, Status, Story
from endorsum.text import digest


@dataclass(frozen=True)
class Past:
    """A story as the night before left it. `announced` is the `content` that readers have had, if any."""

    articles: Sequence[Article] = ()
    announced: str | None = None
    quiet_nights: int = 0


def content(event: Event) -> str:
    """What a summary is written from. A further copy does not change it."""
    return digest(sorted((article.id, article.text) for article in originals(event)))


def tell_story(
    event_id: str, tonight: Sequence[Article], past: Past, date: datetime | None, by_user: bool, min_sources: int
) -> Story:
    """An article that comes again is stored once, but keeps its story alive."""
    seen = {(each.text, each.url or name) for each in past.articles for name in (each.id, each.id.rpartition("-")[0])}
    fresh = [article for article in tonight if (article.text, article.url or article.id) not in seen]
    ids = {article.id for article in past.articles}
    is_whole = len(ids) == len(past.articles) and all(each.copy_of in ids for each in past.articles if each.copy_of)
    known, new = (past.articles, fresh) if is_whole and past.announced else ((), [*past.articles, *fresh])
    articles = mark_copies(with_distinct_ids(new, {article.id for article in known}), known)
    event = Event(articles, event_id, latest_time(articles) or date)
    status: Status | None
    if past.announced:
        status = "unchanged" if content(event) == past.announced else "updated"
    else:
        status = "new" if by_user or count_sources(event) >= min_sources else None
    return Story(event, status, by_user, 0 if tonight else past.quiet_nights + 1)


def with_distinct_ids(articles: Sequence[Article], taken: set[str]) -> list[Article]:
    """Files and nights number their articles independently, and a citation needs one article for an id."""
    renamed, last_number = [], dict[str, int]()
    for article in articles:
        name = article.id
        while name in taken:
            last_number[article.id] = last_number.get(article.id, 1) + 1
            name = f"{article.id}-{last_number[article.id]}"
        taken.add(name)
        renamed.append(replace(article, id=name))
    return renamed
