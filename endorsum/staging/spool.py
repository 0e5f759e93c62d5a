"""Articles on their way to their events, in Arrow files under OUTPUT. Tasks write and read them, never the driver."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pyarrow as pa

from endorsum.batching import batches
from endorsum.errors import OutputError
from endorsum.output import tables
from endorsum.output.store import Store
from endorsum.output.tables import NUMBER, TEXT, TIME, Row
from endorsum.records import Article, Rejection
from endorsum.storage import Location, matching, open_input

CHUNK_CHARACTERS, ENTRY_CHARACTERS = 2**25, 2000
PACKING = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)

ENTRIES = pa.schema(
    {
        "article": pa.struct(tables.ARTICLE),
        "source": pa.binary(),  # a file's name need not be UTF-8
        "where": TEXT,
        "event_id": TEXT,
        "date": TIME,
        "by_user": pa.bool_(),
        "in_whole_event": pa.bool_(),
        "quiet_nights": NUMBER,
        "announced": TEXT,
        "endorsement": pa.struct(tables.ENDORSEMENTS),
        "summary": pa.struct(tables.SUMMARIES),
    }
)

Chunk = tuple[int, int]  # the task that read it, and its number in that task


@dataclass(frozen=True)
class Entry:
    """An article and its record's place. Only one from the night before has `quiet_nights` and what follows it."""

    article: Article
    source: bytes
    where: str
    event_id: str | None = None
    date: datetime | None = None
    by_user: bool = False
    in_whole_event: bool = False
    quiet_nights: int | None = None
    announced: str | None = None
    endorsement: Row | None = None
    summary: Row | None = None

    @property
    def is_earlier(self) -> bool:
        return self.quiet_nights is not None


@dataclass(frozen=True)
class Spool:
    store: Store

    def path(self, kind: str, *numbers: int) -> Location:
        return self.store.work / "-".join([kind, *map(str, numbers)])

    def open(self) -> None:
        self.store.write(self.path("open"), b"")

    def check_open(self) -> None:
        if not self.path("open").exists():
            raise OutputError(
                f"a worker cannot see this run's files in {self.store.root}. "
                "On a cluster, OUTPUT must be in a bucket or in a folder that all nodes share"
            )

    def write_task(self, task: int, entries: Iterable[Entry], rejections: list[Rejection]) -> None:
        """`rejections` fills as the entries are read."""
        chunks = 0
        for chunk in batches(entries, lambda entry: len(entry.article.text) + ENTRY_CHARACTERS, CHUNK_CHARACTERS):
            rows = [vars(entry) | {"article": vars(entry.article)} for entry in chunk]
            self.write_batches(self.path("read", task, chunks), [pa.RecordBatch.from_pylist(rows, ENTRIES)])
            chunks += 1
        self.write_json("task", task, {"chunks": chunks, "rejections": list(map(vars, rejections))})

    def has_task(self, task: int) -> bool:
        return self.path("task", task).exists()

    def chunks(self, task: int) -> list[Chunk]:
        return [(task, number) for number in range(self.read_json("task", task)["chunks"])]

    def rejections(self, task: int) -> list[Rejection]:
        return [Rejection(**each) for each in self.read_json("task", task)["rejections"]]

    def entries(self, chunk: Chunk) -> list[Entry]:
        return entries_of(read_batch(self.path("read", *chunk), 0))

    def deal(self, chunk: Chunk, groups: Sequence[np.ndarray]) -> None:
        """Writes the chunk again, a batch for each group of rows, so that a part reads only its own."""
        batch = read_batch(self.path("read", *chunk), 0)
        self.write_batches(self.path("dealt", *chunk), map(batch.take, groups))

    def dealt(self, chunk: Chunk, group: int) -> list[Entry]:
        return entries_of(read_batch(self.path("dealt", *chunk), group))

    def write_batches(self, path: Location, groups: Iterable[pa.RecordBatch]) -> None:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_file(sink, ENTRIES, options=PACKING) as file:
            for batch in groups:
                file.write_batch(batch)
        self.store.write(path, sink.getvalue())

    def write_carried(self, part: int, summaries: Sequence[Row], endorsements: Sequence[Row]) -> None:
        for kind, rows, schema in (
            ("summaries", summaries, tables.SUMMARIES),
            ("synopses", endorsements, tables.ENDORSEMENTS),
        ):
            if rows:
                self.store.write(self.path(kind, part), tables.parquet_bytes(rows, schema))

    def carried(self, part: int) -> tuple[list[Row], list[Row]]:
        """The night before's summaries that still hold, and its endorsements."""
        paths = self.path("summaries", part), self.path("synopses", part)
        summaries, endorsements = (list(tables.rows(path)) if path.exists() else [] for path in paths)
        return summaries, endorsements

    def discard_results(self) -> None:
        """What was read still holds, for it has this fingerprint. The plan and what records its progress do not."""
        for name in [self.path("plan", 0).name, *matching(self.store.work, "assembled-*")]:
            (self.store.work / name).unlink(missing_ok=True)

    def write_json(self, kind: str, number: int, value: object) -> None:
        self.store.write(self.path(kind, number), json.dumps(value).encode())

    def read_json(self, kind: str, number: int) -> Any:
        return json.loads(self.path(kind, number).read_bytes())


def read_batch(path: Location, number: int) -> pa.RecordBatch:
    with open_input(path, read_ahead=0) as file:
        return pa.ipc.open_file(file).get_batch(number)


def entries_of(batch: pa.RecordBatch) -> list[Entry]:
    return [Entry(**row | {"article": Article(**row["article"])}) for row in batch.to_pylist()]
