"""Reading files and the night before into the spool. The driver learns of each article only what a plan needs."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from endorsum.batching import batches
from endorsum.events.vectors import Features
from endorsum.records import Rejection
from endorsum.sources.formats import read_piece
from endorsum.sources.pieces import PIECE_BYTES, Piece
from endorsum.sources.rules import Rules
from endorsum.staging.previous import EarlierPart
from endorsum.staging.spool import Chunk, Entry, Spool

# Opening a file costs as much as reading this.
FILE_BYTES = 2**14


@dataclass(frozen=True)
class Files:
    pieces: Sequence[Piece]

    def read(self, rules: Rules, rejections: list[Rejection]) -> Iterator[Entry]:
        for piece in self.pieces:
            source = os.fsencode(str(piece.file.path))
            for where, event, faults, is_whole in read_piece(piece, rules):
                rejections += faults
                if event:
                    details = source, where, event.id or None, event.time, bool(event.id), is_whole
                    yield from (Entry(article, *details) for article in event.articles)
            piece.check_unchanged()


Task = Files | EarlierPart


def file_tasks(pieces: Sequence[Piece]) -> list[Files]:
    return list(map(Files, batches(pieces, lambda piece: piece.size + FILE_BYTES, PIECE_BYTES)))


class Label(NamedTuple):
    """What the entries of a run have in common. `place` is that of a record that holds a whole event."""

    event_id: str | None
    by_user: bool
    is_earlier: bool
    is_announced: bool
    place: tuple[str, str] | None

    @classmethod
    def of(cls, entry: Entry) -> "Label":
        place = (os.fsdecode(entry.source), entry.where) if entry.in_whole_event else None
        return cls(entry.event_id, entry.by_user, entry.is_earlier, bool(entry.announced), place)


@dataclass(frozen=True)
class Index:
    """A chunk's entries as runs of one label, their lengths, and the features of those that the user did not group."""

    chunk: Chunk
    runs: Sequence[tuple[Label, int]]
    lengths: Sequence[int]
    features: Features


@dataclass(frozen=True)
class Tally:
    task: int
    rejections: int
    first_rejection: Rejection | None


def read_task(spool: Spool, rules: Rules, numbered: tuple[int, Task]) -> Iterator[Index | Tally]:
    number, task = numbered
    spool.check_open()
    if not spool.has_task(number):
        faults: list[Rejection] = []
        spool.write_task(number, task.read(rules, faults), faults)
    for chunk in spool.chunks(number):
        entries = spool.entries(chunk)
        runs = [(label, len(list(run))) for label, run in groupby(entries, Label.of)]
        lengths = [len(entry.article.text) for entry in entries]
        yield Index(chunk, runs, lengths, Features.of([entry.article for entry in entries if not entry.by_user]))
    rejections = spool.rejections(number)
    yield Tally(number, len(rejections), next(iter(rejections), None))
