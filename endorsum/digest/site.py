"""Writing the digest from a run's stored parts."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from uuid import NAMESPACE_URL, uuid5

from endorsum.config import DigestSettings
from endorsum.digest.cards import Card
from endorsum.digest.excerpts import reports
from endorsum.digest.rendering import day, render
from endorsum.output.store import Store
from endorsum.output.tables import Row, stored_endorsement, stored_sentences
from endorsum.records import Event

CARDS_A_PAGE, FEED_ENTRIES = 50, 1000
MOST_PASSAGES = 8


def write_site(store: Store, settings: DigestSettings, part: int | None) -> Iterator[int]:
    """The pages of a part's events or, given None, those that list them all."""
    store.write_pages(front_pages(store, settings) if part is None else event_pages(store, settings, part))
    yield 1


def event_pages(store: Store, settings: DigestSettings, part: int) -> Iterator[tuple[str, bytes]]:
    summaries, endorsements = {row["event_id"]: row for row in store.rows("summaries", part)}, defaultdict(list)
    for row in store.rows("endorsements", part):
        endorsements[row["event_id"]].append(row)
    for story in store.read_stories(part) if summaries else ():
        if summary := summaries.get(story.event.id):
            yield Card.of(summary).page, event_page(story.event, summary, endorsements[story.event.id], settings)


def event_page(event: Event, summary: Row, endorsements: Sequence[Row], settings: DigestSettings) -> bytes:
    sentences = stored_sentences(summary)
    citations = [citation for sentence in sentences for citation in sentence.citations[:MOST_PASSAGES]]
    shown = reports(
        event.articles, list(map(stored_endorsement, endorsements)), citations, settings.articles == "whole"
    )
    return render(
        "event.html",
        settings=settings,
        root="../",
        card=Card.of(summary),
        sentences=sentences,
        most_passages=MOST_PASSAGES,
        reports=shown,
        numbered=list(shown.values()),
    )


def front_pages(store: Store, settings: DigestSettings) -> Iterator[tuple[str, bytes]]:
    cards, now = sorted(map(Card.of, store.summaries()), key=lambda card: card.rank), datetime.now(UTC)
    news = [card for card in cards if card.status != "unchanged"]
    unchanged = [card for card in cards if card.status == "unchanged"]
    for name in ("digest.css", "digest.js"):
        yield name, files(__package__).joinpath("templates", name).read_bytes()
    searched = [[c.page, c.headline, c.summary, c.sources, c.time and day(c.time), c.status] for c in news + unchanged]
    # A script, because a page that is opened from disk may not fetch. As a string, because that parses faster.
    escaped = json.dumps(json.dumps(searched)).replace("<", "\\u003c")
    yield "stories.js", f"window.stories = JSON.parse({escaped});\n".encode()
    feed = {"id": uuid_of(settings.title), "entries": [(uuid_of(c.key), c) for c in news[:FEED_ENTRIES]]}
    yield "feed.xml", render("feed.xml", settings=settings, now=now, **feed)
    shared = {"settings": settings, "root": "", "now": now, "news": len(news), "unchanged": len(unchanged)}
    for kind, listed in (("unchanged", unchanged), ("page", news)):
        firsts = range(0, len(listed) or kind == "page", CARDS_A_PAGE)
        names = [f"{kind}-{number}.html" for number in range(1, len(firsts) + 1)]
        names = ["index.html" if name == "page-1.html" else name for name in names]
        for place, first in enumerate(firsts):
            own = listed[first : first + CARDS_A_PAGE]
            yield names[place], render("front.html", kind=kind, cards=own, names=names, place=place, **shared)


def uuid_of(key: str) -> str:
    return uuid5(NAMESPACE_URL, f"endorsum:{key}").urn
