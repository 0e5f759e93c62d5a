"""Dealing the input's events into parts, from a first pass that keeps no text.

The plan depends on the input alone, so every run and every machine arrives at the same parts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from endorsum.batching import batches
from endorsum.errors import InputError
from endorsum.events.trust import NO_TRUST, Trust
from endorsum.records import Event, Rejection
from endorsum.sources.jsonl import read_events
from endorsum.text import digest

# A small run gets small parts, so that little is redone after a crash; a large one gets few files.
# Sizes count articles, and each event once more for its summary.
SMALLEST_PART, LARGEST_PART, PARTS_WANTED = 192, 8192, 64

Stamp = tuple[int, int] | None


@dataclass
class Survey:
    """What one file holds. `events` has the id, place and number of articles of each."""

    path: Path
    stamp: Stamp
    digest: str = ""
    events: list[tuple[str, str, int]] = field(default_factory=list)
    rejections: int = 0
    first_rejection: Rejection | None = None


@dataclass(frozen=True)
class Shard:
    """Whole files that one task reads, and the number of events in each of the parts that they fill."""

    number: int
    stamps: dict[Path, Stamp]
    parts: dict[int, int]
    repeats: dict[tuple[Path, str], str]  # the place of an event whose id was taken: where it was first seen

    def read(self, rejections: list[Rejection], trust: Trust = NO_TRUST) -> Iterator[Event]:
        for path in self.stamps:
            for where, event, faults in read_events(path, trust):
                rejections += faults
                if event and (first := self.repeats.get((path, where))):
                    rejections.append(
                        Rejection(str(path), where, f"this event id was already used at {first}", event.id)
                    )
                elif event:
                    yield event

    def check_unchanged(self) -> None:
        for path, stamp in self.stamps.items():
            if stamp_of(path) != stamp:
                raise InputError(f"{path} changed while it was being read; once it is complete, run with --overwrite")


@dataclass(frozen=True)
class Plan:
    digest: str
    shards: Sequence[Shard]
    articles: int
    rejections: int
    first_rejection: Rejection | None

    @property
    def parts(self) -> dict[int, int]:
        return {number: events for shard in self.shards for number, events in shard.parts.items()}


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def survey_file(path: Path, trust: Trust = NO_TRUST) -> Survey:
    survey, content = Survey(path, stamp_of(path)), sha256()
    for where, event, rejections in read_events(path, trust):
        # What was read, not the bytes: compressing the file again does not make it another input.
        articles = event and [vars(article) for article in event.articles]
        content.update(
            digest(where, event and (event.id, event.time), articles, [each.where for each in rejections]).encode()
        )
        if event:
            survey.events.append((event.id, where, len(event.articles)))
        survey.rejections += len(rejections)
        survey.first_rejection = survey.first_rejection or next(iter(rejections), None)
    survey.digest = content.hexdigest()
    return survey


def make_plan(surveys: Sequence[Survey]) -> Plan:
    seen: dict[str, tuple[Path, str]] = {}
    repeats: dict[Path, dict[tuple[Path, str], str]] = {survey.path: {} for survey in surveys}
    sizes: dict[Path, list[int]] = {survey.path: [] for survey in surveys}
    for survey in surveys:
        for event_id, where, articles in survey.events:
            if first := seen.get(event_id):
                repeats[survey.path][survey.path, where] = f"{first[0]}, {first[1]}"
            else:
                seen[event_id] = (survey.path, where)
                sizes[survey.path].append(articles + 1)

    total = sum(map(sum, sizes.values()))
    part_size = min(max(total // PARTS_WANTED, SMALLEST_PART), LARGEST_PART)
    stamps = {survey.path: survey.stamp for survey in surveys}
    shards: list[Shard] = []
    part_count = 0
    for paths in batches(sizes, lambda path: sum(sizes[path]), part_size):
        counts = [len(part) for part in batches((size for path in paths for size in sizes[path]), int, part_size)]
        repeated = {place: first for path in paths for place, first in repeats[path].items()}
        shards.append(
            Shard(len(shards), {path: stamps[path] for path in paths}, dict(enumerate(counts, part_count)), repeated)
        )
        part_count += len(counts)
    rejections = sum(survey.rejections + len(repeats[survey.path]) for survey in surveys)
    first_rejection = next((survey.first_rejection for survey in surveys if survey.first_rejection), None)
    return Plan(digest([survey.digest for survey in surveys]), shards, total - len(seen), rejections, first_rejection)
