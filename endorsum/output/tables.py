"""The Parquet schemas of the store, and records to and from them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from endorsum.records import Article, Event, Summary

TEXT, NUMBER, TIME = pa.string(), pa.int32(), pa.timestamp("us", "UTC")


def list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


EVENTS = pa.schema(
    {
        "event_id": TEXT,
        "time": TIME,
        "articles": list_of(id=TEXT, text=TEXT, title=TEXT, time=TIME, url=TEXT, copy_of=TEXT),
    }
)
ENDORSEMENTS = pa.schema(
    {
        "event_id": TEXT,
        "article_id": TEXT,
        "synopsis": TEXT,
        "synopsis_key": TEXT,
        "segments": list_of(start=NUMBER, end=NUMBER, endorser=TEXT),
    }
)
SUMMARIES = pa.schema(
    {
        "event_id": TEXT,
        "headline": TEXT,
        "summary": TEXT,
        "time": TIME,
        "sources": NUMBER,
        "status": TEXT,
        "article_ids": pa.list_(TEXT),
        "sentences": list_of(text=TEXT, origin=TEXT, citations=list_of(article_id=TEXT, start=NUMBER, end=NUMBER)),
    }
)


def events_table(events: Sequence[Event]) -> pa.Table:
    rows = [{"event_id": event.id, "time": event.time, "articles": list(map(vars, event.articles))} for event in events]
    return pa.Table.from_pylist(rows, EVENTS)


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(batch_size=64):
            yield from batch.to_pylist()


def stored_events(path: Path) -> Iterator[Event]:
    for row in rows(path):
        yield Event([Article(**article) for article in row["articles"]], row["event_id"], row["time"])


def endorsements_table(summaries: Sequence[Summary]) -> pa.Table:
    rows = [
        {
            "event_id": summary.event_id,
            "article_id": endorsement.article_id,
            "synopsis": endorsement.synopsis and endorsement.synopsis.text,
            "synopsis_key": endorsement.synopsis and endorsement.synopsis.key,
            "segments": [segment._asdict() for segment in endorsement.segments],
        }
        for summary in summaries
        for endorsement in summary.endorsements
    ]
    return pa.Table.from_pylist(rows, ENDORSEMENTS)


def summaries_table(summaries: Sequence[Summary]) -> pa.Table:
    rows = [
        vars(summary)
        | {
            "summary": summary.text,
            "status": "new",
            "sentences": [
                vars(sentence) | {"citations": [citation._asdict() for citation in sentence.citations]}
                for sentence in summary.sentences
            ],
        }
        for summary in summaries
    ]
    return pa.Table.from_pylist(rows, SUMMARIES)


def parquet_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd")
    return bytes(sink.getvalue())
