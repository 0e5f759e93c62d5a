"""Carrying out a plan: dealing the spooled articles by part, and storing each part's events."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from endorsum.events.copies import count_sources
from endorsum.events.stories import Past, tell_story
from endorsum.output.tables import Row
from endorsum.records import MAX_ARTICLES, Rejection, Story
from endorsum.staging.plan import Plan
from endorsum.staging.spool import Chunk, Entry, Spool
from endorsum.storage import concurrently


@dataclass(frozen=True)
class Deal:
    """A task's rejections to publish, and the rows of each of its chunks in groups, one for each part."""

    task: int
    groups: dict[Chunk, list[np.ndarray]]


@dataclass(frozen=True)
class Part:
    """`hands` has a chunk, the number of this part's group in it, and the place in `event_ids` for each row."""

    number: int
    event_ids: Sequence[str]
    hands: list[tuple[Chunk, int, np.ndarray]]


@dataclass(frozen=True)
class Assembled:
    """`unwritten` counts the events that need the models."""

    number: int
    counts: Counter[str]
    unwritten: int


def divide(plan: Plan, tasks: int) -> tuple[list[Deal], list[Part]]:
    deals, spans = [Deal(task, {}) for task in range(tasks)], plan.parts()
    parts = [Part(number, plan.event_ids[span.start : span.stop], []) for number, span in enumerate(spans)]
    for chunk, events, groups in plan.hands():
        deals[chunk[0]].groups[chunk] = list(groups.values())
        for group, (part, rows) in enumerate(groups.items()):
            parts[part].hands.append((chunk, group, events[rows] - spans[part].start))
    return deals, parts


def deal(spool: Spool, task: Deal) -> Iterator[int]:
    for chunk, groups in task.groups.items():
        if not spool.path("dealt", *chunk).exists():
            spool.deal(chunk, groups)
    spool.store.write_rejections(task.task, spool.rejections(task.task), "input")
    yield 1


def assemble(spool: Spool, min_sources: int, summarizes: bool, part: Part) -> Iterator[Assembled]:
    """Writes the part of `events/`. Where no event of it needs a model, writes its results too."""
    if not (spool.path("assembled", part.number).exists() and spool.store.part("events", part.number).exists()):
        spool.write_json("assembled", part.number, write_part(spool, min_sources, summarizes, part))
    counts, unwritten = spool.read_json("assembled", part.number)
    yield Assembled(part.number, Counter(counts), unwritten)


def write_part(spool: Spool, min_sources: int, summarizes: bool, part: Part) -> tuple[Counter[str], int]:
    members: dict[int, list[Entry]] = defaultdict(list)
    dealt = concurrently(lambda hand: spool.dealt(*hand[:2]), part.hands)
    for (_, _, events), own in zip(part.hands, dealt, strict=True):
        for event, entry in zip(events.tolist(), own, strict=True):
            members[event].append(entry)
    counts, rejections = Counter[str](), list[Rejection]()
    stories, summaries, endorsements = list[Story](), list[Row](), list[Row]()
    for number, event_id in enumerate(part.event_ids):
        entries = within_limit(members[number], event_id, rejections)
        stories.append(story := story_of(event_id, entries, min_sources))
        counts.update(events=1, articles=len(story.event.articles), **{story.status or "too_few_sources": 1})
        counts["copies"] += sum(article.copy_of is not None for article in story.event.articles)
        endorsements += [entry.endorsement for entry in entries if entry.endorsement]
        if story.status == "unchanged":
            summaries += [brought_up_to_date(entry.summary, story) for entry in entries if entry.summary]
    counts["rejected"] = len(rejections)
    spool.store.write_stories(part.number, stories)
    spool.store.write_rejections(part.number, rejections, "events")
    unwritten = sum(story.status is not None for story in stories) - len(summaries)
    if summarizes and unwritten:
        spool.write_carried(part.number, summaries, endorsements)
    elif summarizes:
        spool.store.write_results(part.number, summaries, endorsements)
    return counts, unwritten


def within_limit(entries: list[Entry], event_id: str, rejections: list[Rejection]) -> list[Entry]:
    """The last ones, so that a story that never ends loses its oldest articles."""
    reason = f"its event has over {MAX_ARTICLES:,} articles"
    rejections += [Rejection(os.fsdecode(e.source), e.where, reason, event_id) for e in entries[:-MAX_ARTICLES]]
    return entries[-MAX_ARTICLES:]


def story_of(event_id: str, entries: Sequence[Entry], min_sources: int) -> Story:
    earlier = [entry for entry in entries if entry.is_earlier]
    past = Past(
        [entry.article for entry in earlier],
        next((entry.announced for entry in earlier if entry.announced), None),
        min((entry.quiet_nights or 0 for entry in earlier), default=0),
    )
    tonight = [entry.article for entry in entries if not entry.is_earlier]
    date = max((entry.date for entry in entries if entry.date), default=None)
    return tell_story(event_id, tonight, past, date, any(entry.by_user for entry in entries), min_sources)


def brought_up_to_date(summary: Row, story: Story) -> Row:
    event = story.event
    ids = [article.id for article in event.articles]
    return summary | {"status": story.status, "time": event.time, "sources": count_sources(event), "article_ids": ids}
