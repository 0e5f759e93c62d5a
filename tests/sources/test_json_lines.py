import gzip
import json
import random
from datetime import UTC, datetime

import pytest

from endorsum.sources import readings, streams
from tests import tiny

GOOD = '{"id": "good", "articles": [{"text": "A ferry ran aground."}]}'


def line(*articles, **fields):
    return json.dumps({**fields, "articles": articles})


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (b'{"id": "x", "articles": [', "not one JSON object on one line"),
        (b"[1, 2]", "a record must be an object, not a list"),
        (b'{"id": "x"}', "the text is missing: no column such as text"),
        (b'{"articles": "text"}', "articles must be a list, not text"),
        (b'{"articles": []}', "1 to 10,000 articles, not 0"),
        (b'{"id": [1], "articles": ["Text."]}', "id must be text, not a list"),
        (b'{"articles": ["Caf\xe9"]}', "not UTF-8 at column 19"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_bad_line_is_rejected_and_the_file_goes_on(read, tmp_path, bad, reason):
    events, [rejection] = read(b"\n".join([GOOD.encode(), b"", bad, GOOD.encode()]))
    assert len(events) == 2
    assert (rejection.source, rejection.where) == (str(tmp_path / "events.jsonl"), "line 3")
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ({"text": ""}, "the text is empty"),
        ({"text": " \n\u200b "}, "the text is empty"),
        ({"text": None}, "the text is missing"),
        ({"title": "Only a title"}, "the text is missing"),
        ({"text": 7}, "text must be text, not a number"),
        (None, "an article must be an object, not null"),
        ({"text": "Text.", "url": ["x"]}, "url must be text, not a list"),
        ({"text": "Text.", "id": True}, "id must be text, not true or false"),
        ({"text": "Other.", "id": "a"}, "an earlier article of this event has the id 'a'"),
    ],
)
def test_a_bad_article_is_rejected_and_its_event_goes_on(read, bad, reason):
    [event], [rejection] = read(line({"id": "a", "text": "One."}, bad, {"id": "c", "text": "Three."}, id="e"))
    assert [article.id for article in event.articles] == ["a", "c"]
    assert (rejection.where, rejection.event_id) == ("line 1, article 2", "e")
    assert reason in rejection.reason


@pytest.mark.parametrize(
    ("time", "reason"),
    [
        ("01/02/2024", "'01/02/2024' is ambiguous"),
        ("March 5", "incomplete"),
        ("soon", "'soon' is not a date"),
        ("1:" + "9" * 40, "is not a date"),
        ("5 March 2024 10:00 XYZ", "unknown time zone XYZ"),
        ([2024], "must be a date or a time, not a list"),
    ],
)
def test_a_bad_time_is_reported_and_its_article_kept(read, time, reason):
    [event], [rejection] = read(line({"text": "Text.", "time": time}))
    assert (event.articles[0].time, rejection.where) == (None, "line 1, article 1")
    assert reason in rejection.reason


def test_null_and_nan_are_missing_values(read):
    [event], rejections = read(line({"text": "Text.", "title": float("nan"), "url": None}, id=None, event_id="x"))
    assert (event.id, event.articles[0].title, rejections) == ("x", None, [])


@pytest.mark.parametrize("typed", ['"007"', "7", "1.10", "1e3", "123456789012345678901234567890"])
def test_ids_stay_as_typed(read, typed):
    [event], _ = read(f'{{"id": {typed}, "articles": [{{"id": {typed}, "text": "Text."}}]}}')
    assert event.id == event.articles[0].id == typed.strip('"')


def test_missing_ids_come_from_the_content(read):
    (first, reordered, other, twice), _ = read(
        "\n".join([line("A.", "B."), line("B.", "A."), line("A."), line("A.", "A.")])
    )
    assert first.id == reordered.id != other.id
    assert first.articles[0].id == reordered.articles[1].id != first.articles[1].id
    assert twice.articles[0].id != twice.articles[1].id


def test_wceps_layout(read):
    cited = {"title": "Cited", "text": "The editor's source.", "url": "https://a.example/", "origin": "WCEP"}
    crawled = {"id": "9f", "title": "", "text": "Crawled.", "time": "2018-03-04 10:00:00", "origin": "CommonCrawl"}
    lines = [
        line(cited, crawled, {"text": ""}, id=64, date="2018-03-03", summary="S."),
        line(cited, id=65, date="2018-03-03"),
    ]
    (event, undated), rejections = read(gzip.compress("\n".join(lines).encode()), "val.jsonl.gz")
    assert (event.id, len(event.articles), len(rejections)) == ("64", 2, 1)
    assert (event.time, undated.time) == (datetime(2018, 3, 4, 10, tzinfo=UTC), datetime(2018, 3, 3, tzinfo=UTC))


@pytest.mark.parametrize(
    "written",
    [
        *("2024-03-05T00:00:00Z", "2024-03-05", "2024/03/05", "20240305", "2024-03-05T01:00:00+01:00"),
        *("Tue Mar 05 2024 01:00:00 GMT+0100 (Central European Time)", "2024-03-05 02:00 UTC+02:00"),
        *("March 4, 2024 7:00 p.m. ET", "202403050000"),
        *("March 5, 2024", "5 Mar 2024", "Mon, 04 Mar 2024 19:00:00 EST", 1709596800, 1709596800000),
    ],
)
def test_date_spellings(read, written):
    [event], _ = read(line({"text": "Text.", "time": written}))
    assert event.articles[0].time == datetime(2024, 3, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n \n\n"),
        lambda text: text.replace('"text"', '"Text"').replace('"articles"', '"ARTICLES"').replace('"id"', '"ID"'),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, save):
    assert read(save(tiny.EXAMPLES.read_text())) == read(tiny.EXAMPLES.read_text())


def test_a_lone_surrogate_becomes_one_character(read):
    [event], _ = read(line("A \ud83d and \U0001f600."))
    assert event.articles[0].text == "A \ufffd and \U0001f600."


def test_a_cut_off_archive_keeps_what_came_before(read):
    packed = gzip.compress(tiny.EXAMPLES.read_bytes() * 30, compresslevel=0)
    events, [rejection] = read(packed[: len(packed) // 2], "events.JSONL.GZ")
    assert 40 < len(events) <= 45
    assert rejection.where == f"line {len(events) + 1}"


def test_limits(read, monkeypatch):
    monkeypatch.setattr(streams, "MAX_RECORD_CHARACTERS", 200)
    monkeypatch.setattr(readings, "MAX_ARTICLE_CHARACTERS", 50)
    events, rejections = read("\n".join([line("x" * 1000), line("x" * 51), GOOD]))
    assert [event.id for event in events] == ["good"]
    assert [(each.where, each.reason) for each in rejections] == [
        ("line 1", "the line is over 200 characters"),
        ("line 2, article 1", "the text is over 50 characters"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_every_article_ends_in_an_event_or_a_rejection(read, seed):
    rng = random.Random(seed)
    values = [
        None,
        True,
        0,
        -1e300,
        float("nan"),
        "",
        "Text.",
        "\ud800",
        "9999-12-31T23:59-10:00",
        "1" * 40,
        [],
        {},
        "//[",
    ]
    articles = [
        {key: rng.choice(values) for key in rng.sample(["id", "text", "title", "time", "url"], 2)} for _ in range(500)
    ]
    articles = [{"text": "Text."} | article for article in articles]
    [event], rejections = read(line(*articles))
    assert len(event.articles) + sum("kept" not in each.reason for each in rejections) == 500
