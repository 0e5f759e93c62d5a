"""The night before: finding its OUTPUT, and reading the stories that are still alive."""

import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from endorsum.errors import InputError
from endorsum.events.stories import content
from endorsum.output.claims import claim_on
from endorsum.output.store import FORMAT_VERSION, Store
from endorsum.records import Rejection
from endorsum.sources.rules import Rules
from endorsum.staging.spool import Entry
from endorsum.storage import Location, concurrently, locate, matching


@dataclass(frozen=True)
class Previous:
    """`recipe` digests the settings and models that wrote its summaries. It has none if it only grouped."""

    store: Store
    recipe: str | None


def find_previous(given: str, output: Location, command: str, overwrite: bool) -> Previous | None:
    """An OUTPUT, or the newest finished one in a folder of them. None on the first night."""
    root = locate(given)
    if root.resolve() == output.resolve():
        raise InputError(f"--previous {given} is OUTPUT itself; give each night a folder of its own")
    if root.is_file():
        raise InputError(f"--previous {given} is a file; name an OUTPUT, or a folder of them")
    chosen = root if claim_on(root) else newest_night(root, output, command, overwrite)
    if chosen is None or (claim := claim_on(chosen)) is None:
        return None
    return open_night(chosen, claim, f"--previous {given}")


def open_night(chosen: Location, claim: dict[str, Any], given: str) -> Previous:
    store = Store(chosen, claim["fingerprint"])
    if claim["endorsum_format"] > FORMAT_VERSION:
        raise InputError(f"{chosen} was written by a later Endorsum, in format {claim['endorsum_format']}")
    if not store.is_finished():
        raise InputError(f"{given} is not finished; resume it, or name the folder that holds the nights")
    if lost := [name for name in store.lost_parts() if not name.startswith("rejected/")]:
        raise InputError(f"{chosen} has lost {lost[0]}; run that night's command again, or move it away")
    return Previous(store, store.run()["recipe"])


def newest_night(folder: Location, output: Location, command: str, overwrite: bool) -> Location | None:
    """Nights rank by when they first began, so that one which is resumed or redone keeps its place."""
    own, names = claim_on(output), [name for name, size in matching(folder, "*").items() if size is None]
    pinned = own["previous"] if own and not overwrite else None
    nights = [
        (claim["fingerprint"] == pinned, claim["began"], name, claim["fingerprint"])
        for name, claim in zip(names, concurrently(lambda name: claim_on(folder / name), names), strict=True)
        if claim and (not own or claim["began"] < own["began"])
    ]
    stores = (Store(folder / name, fingerprint) for *_, name, fingerprint in sorted(nights, reverse=True))
    return next((store.root for store in stores if store.is_finished() and store.run()["command"] == command), None)


@dataclass(frozen=True)
class EarlierPart:
    previous: Previous
    number: int
    quiet_nights: int
    recipe: str | None

    def read(self, rules: Rules, rejections: list[Rejection]) -> Iterator[Entry]:
        store, source = self.previous.store, self.previous.store.part("events", self.number)
        summaries = {row["event_id"]: row for row in store.rows("summaries", self.number)}
        endorsements = defaultdict[str, dict[str, dict[str, object]]](dict)
        for row in store.rows("endorsements", self.number):
            endorsements[row["event_id"]][row["article_id"]] = row
        for story in store.read_stories(self.number):
            if story.quiet_nights >= self.quiet_nights:
                continue
            event, summary = story.event, summaries.get(story.event.id)
            # A story that was only grouped, or whose summary failed, has reached no reader.
            announced = content(event) if (summary if self.recipe else story.status) else None
            summary = summary if self.recipe == self.previous.recipe else None
            for article in event.articles:
                try:
                    Rules(rules.trust).check(article)
                except InputError as error:
                    rejections.append(Rejection(str(source), f"article {article.id}", str(error), event.id))
                    continue
                yield Entry(
                    article,
                    os.fsencode(str(source)),
                    f"event {event.id}",
                    event.id,
                    event.time,
                    story.grouped_by_user,
                    quiet_nights=story.quiet_nights,
                    announced=announced,
                    endorsement=endorsements[event.id].get(article.id),
                    summary=summary,
                )
                summary = None  # once is enough
