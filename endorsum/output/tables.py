"""The Parquet schemas of the store, and records to and from them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from endorsum.events.copies import count_sources
from endorsum.records import Article, Citation, Endorsement, Event, Segment, Sentence, Status, Story, Summary, Synopsis
from endorsum.storage import Location, open_input

Row = dict[str, Any]
TEXT, NUMBER, TIME = pa.string(), pa.int32(), pa.timestamp("us", "UTC")


def list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.struct(fields))


ARTICLE = {"id": TEXT, "text": TEXT, "title": TEXT, "time": TIME, "url": TEXT, "copy_of": TEXT}
CITATION = {"article_id": TEXT, "start": NUMBER, "end": NUMBER, "role": TEXT}
EVENTS = pa.schema(
    {
        "event_id": TEXT,
        "time": TIME,
        "articles": list_of(**ARTICLE),
        "sources": NUMBER,
        "status": TEXT,
        "grouped_by_user": pa.bool_(),
        "quiet_nights": NUMBER,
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
        "sentences": list_of(text=TEXT, origin=TEXT, citations=list_of(**CITATION)),
    }
)


def rows(path: Location) -> Iterator[Row]:
    with open_input(path) as stream, pq.ParquetFile(stream) as file:
        for batch in file.iter_batches(batch_size=64):
            yield from batch.to_pylist()


def metadata(path: Location) -> dict[bytes, bytes]:
    with open_input(path) as stream:
        return pq.read_schema(stream).metadata


def story_row(story: Story) -> Row:
    event = story.event
    articles = list(map(vars, event.articles))
    return vars(story) | {
        "event_id": event.id,
        "time": event.time,
        "articles": articles,
        "sources": count_sources(event),
    }


def stored_story(row: Row) -> Story:
    event = Event([Article(**article) for article in row["articles"]], row["event_id"], row["time"])
    return Story(event, row["status"], row["grouped_by_user"], row["quiet_nights"])


def endorsement_rows(summary: Summary) -> list[Row]:
    return [
        {
            "event_id": summary.event_id,
            "article_id": endorsement.article_id,
            "synopsis": endorsement.synopsis and endorsement.synopsis.text,
            "synopsis_key": endorsement.synopsis and endorsement.synopsis.key,
            "segments": [segment._asdict() for segment in endorsement.segments],
        }
        for endorsement in summary.endorsements
    ]


def stored_endorsement(row: Row) -> Endorsement:
    synopsis = Synopsis(row["synopsis"], row["synopsis_key"]) if row["synopsis_key"] else None
    return Endorsement(row["article_id"], synopsis, [Segment(**each) for each in row["segments"]])


def summary_row(summary: Summary, status: Status | None = "new") -> Row:
    sentences = [vars(sentence) | {"citations": list(map(vars, sentence.citations))} for sentence in summary.sentences]
    return vars(summary) | {"summary": summary.text, "status": status, "sentences": sentences}


def stored_sentences(row: Row) -> list[Sentence]:
    return [Sentence(**each | {"citations": [Citation(**c) for c in each["citations"]]}) for each in row["sentences"]]


def parquet_bytes(rows: Sequence[Row], schema: pa.Schema, metadata: Mapping[str, str] | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, schema).replace_schema_metadata(metadata), sink, compression="zstd")
    return sink.getvalue()
