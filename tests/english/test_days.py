from datetime import date, datetime

import pytest

from endorsum.english.days import Today, local_days, with_days_named
from endorsum.records import Article

MONDAY = Today(date(2026, 3, 9))


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("It sank today.", "It sank on Monday."),
        ("It sank earlier today (9).", "It sank on Monday."),
        ("Yesterday it sank.", "On Sunday it sank."),
        ("It sank last night.", "It sank on Sunday night."),
        ("It is shut until tomorrow.", "It is shut until Tuesday."),
        ("Nine died in yesterday's storm.", "Nine died in Sunday's storm."),
        ("Ferries today are safer.", "Ferries today are safer."),
        ("Yesterday marked a year.", "Sunday marked a year."),
        ("It sank today (Monday).", "It sank on Monday."),
        ("It sank between yesterday and today.", "It sank between Sunday and Monday."),
        ("It sank on Friday (6).", "It sank on Friday."),
        ('"We sail today," she told USA Today.', '"We sail today," she told USA Today.'),
    ],
)
def test_a_day_is_named(written, published):
    assert with_days_named(written, MONDAY) == published


def test_a_long_event_gets_dates_and_an_undated_one_keeps_its_words():
    assert with_days_named("It sank yesterday.", MONDAY, by_date=True) == "It sank on March 8."
    assert with_days_named("It sank yesterday.", None) == "It sank yesterday."


@pytest.mark.parametrize(
    ("text", "time", "host", "other"),
    [
        ("It sank today.", "09T12:00", "example.com", ""),
        ("It sank today.", "09T14:00", "example.com", "An inquiry opens on Tuesday."),
        ("It sank today (9).", "08T19:00", "example.com", ""),
        ("It sank today.", "10T01:00", "example.com", "It sank on Monday."),
        ("It sank today.", "08T20:00", "example.co.nz", ""),
        ("It sank yesterday.", "08T17:30", "example.lk", ""),
    ],
)
def test_the_day_is_the_articles_own_and_not_that_of_utc(text, time, host, other):
    article = Article(text, time=datetime.fromisoformat(f"2026-03-{time}Z"), url=f"https://{host}/")
    assert local_days([article, Article(other)]) == [MONDAY, None]


@pytest.mark.parametrize(("hour", "other"), [(19, ""), (9, "It sank on Friday.")])
def test_a_day_in_doubt_is_left_out(hour, other):
    article = Article("It sank yesterday in fog.", time=datetime.fromisoformat(f"2026-03-09T{hour:02}:00Z"))
    today, _ = local_days([article, Article(other)])
    assert with_days_named(article.text, today) == "It sank in fog."
