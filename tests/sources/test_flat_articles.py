import bz2
import csv
import gzip
import io
import json
import lzma
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from endorsum.sources import json_records, streams
from tests import crawl

ROWS = crawl.ARTICLES[:3]


def json_lines(rows=ROWS):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def parquet(rows=ROWS):
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), file, row_group_size=2)
    return file.getvalue()


def renamed(**names):
    return [{names.get(key, key): value for key, value in row.items()} for row in ROWS]


SAVED = {
    "list.json": json.dumps(ROWS),
    "indented.json": "\ufeff" + json.dumps(ROWS, indent=2).replace("\n", "\r\n"),
    "lines.json": json_lines(),
    "joined.json": "".join(json.dumps(row, indent=1) for row in ROWS),
    "search.json": json.dumps({"status": "ok", "totalResults": 3, "articles": ROWS}),
    "hits.json": json.dumps({"total_hits": 3, "articles": ROWS}),
    "a.parquet": parquet(),
    "a.parquet.gz": gzip.compress(parquet()),
    "a.csv": table(),
    "semicolons.CSV": "\ufeffsep=;\r\nMy crawl, March\r\n\r\n" + table(delimiter=";") + ";;;;\r\n\r\n",
    "a.tsv": table(delimiter="\t"),
    "windows.csv": table(lineterminator="\n").replace("\n", "\r\n"),
    "shouted.csv": table(renamed(text=" Full Text", time="PUBLISHED_AT", title="Headline", url="Link")),
    "news-please.jsonl": json_lines([row | {"text": None} for row in renamed(text="maintext", time="date_publish")]),
    "content.jsonl": json_lines([{"text": ""} | row for row in renamed(text="content", time="published")]),
    "a.jsonl.bz2": bz2.compress(json_lines().encode()),
    "a.csv.xz": lzma.compress(table().encode()),
    "a.json.zst": pa.compress(json.dumps(ROWS).encode(), "zstd", asbytes=True),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_to_save_articles_reads_alike(read, name):
    clean, _ = read(json_lines())
    assert [event.articles[0].text for event in clean] == [row["text"] for row in ROWS]
    assert read(SAVED[name], name) == (clean, [])


@pytest.mark.parametrize(("save", "name"), [(json_lines, "a.jsonl"), (table, "a.csv"), (parquet, "a.parquet")])
def test_a_setting_maps_other_columns(read, save, name):
    content = save(renamed(text="Inhalt", id="Gruppe"))
    assert "input.columns" in read(content, name)[1][0].reason
    events, _ = read(content, name, {"input.columns": {"text": "inhalt", "event_id": "Gruppe"}})
    assert [(event.id, event.articles[0].text) for event in events] == [(row["id"], row["text"]) for row in ROWS]


def test_a_mapped_column_may_lie_inside_another(read):
    content = parquet([{"text": ROWS[0]["text"], "metadata": {"URL": "https://a.example/"}}])
    [event], _ = read(content, "a.parquet", {"input.columns": {"url": "metadata.url"}})
    assert event.articles[0].url == "https://a.example/"


@pytest.mark.parametrize(
    ("name", "content", "where", "reason"),
    [
        ("a.csv", b"id,text\n1,One.\n2,Two, and more.\n3,Three.\n", "line 3", "3 cells and the header 2"),
        ("a.csv", b'id,text\n1,One.\n2,"Two "x" more."\n3,Three.\n', "line 3", "check its quotation marks"),
        ("a.csv", b"id,text\n1,One.\n2,Caf\xe9.\n3,Three.\n", "line 3", "not UTF-8"),
        ("a.csv", b'id,text\n1,One.\n3,Three.\n4,"Cut', "line 4", "unexpected end of data"),
        ("a.json", b'[\n {"text": "One."},\n {"text": oops},\n {"text": "Three."}\n]', "line 3, record 2", "not JSON"),
        ("a.json", b'// Ours\n[\n {"text": "One."},\n {"text": "Three."}\n]', "line 1, record 1", "not JSON"),
        ("a.json", b'{"text": "One."}\n{"text": "Cut\n{"text": "Three."}', "line 2, record 2", "not JSON"),
        ("a.json", b'[{"text": "One."}, {"text": "\xe9"}, {"text": "Three."}]', "line 1, record 2", "not UTF-8"),
        ("a.json", b'[{"text": "One."}, {"text": "Three."}, {"te', "line 1, record 3", "from here on"),
        ("a.parquet", parquet([{"text": "One."}, {"text": None}, {"text": "Three."}]), "row 2", "the text is missing"),
    ],
    ids=range(10),
)
def test_a_bad_record_is_named_and_costs_only_itself(read, name, content, where, reason):
    events, [rejection] = read(content, name)
    assert [event.articles[0].text for event in events] == ["One.", "Three."]
    assert rejection.where == where
    assert reason in rejection.reason


def test_a_quotation_mark_in_unquoted_tsv_is_text(read):
    texts = ['"We ran, she said.', "Two.", '"Yes," he said.', 'It was 6" long.']
    events, rejections = read("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "a.tsv")
    assert ([event.articles[0].text for event in events], rejections) == (texts, [])


def test_in_a_lone_column_a_comma_is_text(read):
    events, _ = read('Text\nOne, two.\n"Three,\nfour."\n', "a.csv")
    assert [event.articles[0].text for event in events] == ["One, two.", "Three,\nfour."]


def test_ids_as_pandas_stores_them(read):
    events, _ = read(parquet([{"text": "One.", "event_id": n, "id": b"a"} for n in (7.0, float("nan"))]), "a.parquet")
    assert [(event.id, event.articles[0].id) for event in events] == [("7", "a"), ("", "a")]


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_parquet_file_raises_nothing(read, seed):
    rng = random.Random(seed)
    for _ in range(30):
        content = bytearray(SAVED["a.parquet"])
        content[rng.randrange(len(content))] = 0xFF
        assert any(read(bytes(content), "a.parquet"))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_a_flood_of_values_or_of_faults_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(json_records, "MAX_COMMAS", 1000)
    assert "commas" in read('{"text": [' + "0," * 100_000 + "0]}", name)[1][0].reason
    assert len(read("{x\n" * 20_000, name)[1]) == 10_001


def test_a_long_json_list_crosses_many_reads(read):
    rows = [{"id": str(number), "text": "The ferry sank. " * (1 + number**3 % 9000)} for number in range(60)]
    events, rejections = read(json.dumps(rows), "a.json")
    assert ([event.articles[0].text for event in events], rejections) == ([row["text"] for row in rows], [])


@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl.gz", "a.csv.zst", "a.warc", "a.json.xz", "a.html.bz2"])
def test_a_file_that_is_not_what_its_name_says_is_rejected(read, name):
    events, [rejection] = read(b"Just some words.\n" * 9, name)
    assert not events
    assert "cannot be read" in rejection.reason


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.txt", "a.src", "a.html", "a.warc", "a.parquet"])
def test_expansion_past_the_limit_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(streams, "FREE_EXPANSION_BYTES", 1000)
    events, rejections = read(gzip.compress(b" " * 2**20), f"{name}.gz")
    assert not events
    assert "expands to over" in rejections[-1].reason


def test_since_and_until_take_whole_days_and_keep_the_undated(read):
    times = ["2026-03-08T23:59:59Z", "2026-03-09", "2026-03-10T23:59:59Z", "2026-03-11", None]
    content = json_lines([{"id": str(number), "text": "Text.", "time": time} for number, time in enumerate(times)])
    events, rejections = read(content, settings={"input.since": "9 March 2026", "input.until": "2026-03-10"})
    assert [event.articles[0].id for event in events] == ["1", "2", "4"]
    assert [each.reason.partition(":")[0] for each in rejections] == [
        "published before --since",
        "published after --until",
    ]


def test_only_a_crawl_is_screened(read):
    rows = [{"text": crawl.GERMAN}, {"text": "We use cookies to improve your visit."}]
    assert [each.reason[:11] for each in read(json_lines(rows))[1]] == ["not in Engl", "boilerplate"]
    assert read(json_lines([row | {"event_id": 7} for row in rows]))[1] == []


@pytest.mark.parametrize(
    ("name", "event_id"), [("a.txt", ""), ("ferry/a.txt", "ferry"), ("march/ferry/a.txt", "march/ferry")]
)
def test_a_subfolder_of_texts_is_an_event(read, name, event_id):
    [event], _ = read(ROWS[0]["text"], name)
    assert (event.id, event.articles[0].id, event.articles[0].text) == (event_id, name, ROWS[0]["text"])


@pytest.mark.parametrize(
    ("name", "separator"),
    [("val.src", "|||||"), ("val.src.cleaned", "|||||"), ("val.txt", "story_separator_special_tag")],
)
def test_multi_news(read, name, separator):
    events, _ = read(f"One. NEWLINE_CHAR NEWLINE_CHAR Two. {separator} Three. {separator}\nFour.\n", name)
    assert [(event.id, [each.text for each in event.articles]) for event in events] == [
        (f"{name}:1", ["One.\n\nTwo.", "Three."]),
        (f"{name}:2", ["Four."]),
    ]


@pytest.mark.parametrize("marker", ["NaN", "NULL", "NA", "None", "\\N"])
def test_a_tables_marker_for_no_value_is_no_event_and_no_source(read, marker):
    events, rejections = read(table([row | {"event_id": marker, "url": marker} for row in ROWS]), "a.csv")
    assert [(event.id, event.articles[0].url) for event in events] == [("", None)] * 3
    assert not rejections


@pytest.mark.parametrize("unset", ["0001-01-01T00:00:00Z", "1970-01-01"])
def test_a_time_that_was_never_set_is_none(read, unset):
    [event], rejections = read(json_lines([ROWS[0] | {"time": unset}]))
    assert (event.articles[0].time, rejections) == (None, [])
