import random
from datetime import UTC, datetime

import pytest

from endorsum.events.copies import count_sources, mark_copies, originals
from endorsum.records import Article, Event
from tests import crawl, tiny


def day(number):
    return datetime(2026, 1, number, tzinfo=UTC)


def test_the_earliest_text_is_the_original():
    articles = [
        Article("A  ferry.", "late", time=day(3)),
        Article("B.", "b", time=day(2)),
        Article("a ferry.", "early", time=day(1)),
    ]
    marked = mark_copies([*articles, Article("C.", "undated"), Article("D.", "tie", time=day(2))])
    assert [article.copy_of for article in marked] == ["early", None, None, None, None]
    assert [article.id for article in originals(Event(marked))] == ["undated", "early", "b", "tie"]


def test_sources_differ_in_text_and_domain():
    urls = ["https://a.example/1", "http://WWW.A.example:80/2", "a.example/3", "https://b.example/", None, "http://["]
    articles = [Article(f"Text {n}.", str(n), url=url) for n, url in enumerate(urls)]
    assert count_sources(Event(mark_copies([*articles, Article("Text 0.", "copy", url="https://c.example/")]))) == 4


def test_subdomains_of_one_publisher_are_one_source():
    hosts = [
        "news.bbc.co.uk",
        "bbc.co.uk",
        "guardian.co.uk",
        "one.blogspot.com",
        "two.blogspot.com",
        "10.0.0.1",
        "10.1.0.1",
    ]
    assert count_sources(Event([Article("", host, url=f"https://{host}/") for host in hosts])) == 6


@pytest.mark.parametrize("seed", range(10))
def test_edited_copies_are_marked_and_independent_reports_are_not(seed):
    rng = random.Random(seed)
    reports = [Article(text, str(number)) for number, text in enumerate(tiny.TEXTS)]
    copied = [rng.choice(reports) for _ in range(20)]
    copies = [Article(crawl.edited(each.text, rng), f"copy {number}") for number, each in enumerate(copied)]
    assert [each.copy_of for each in mark_copies(reports + copies)] == [None] * len(reports) + [c.id for c in copied]


@pytest.mark.parametrize(
    "change", [lambda text: text.replace("212", "180"), lambda text: text[: len(text) * 2 // 3]], ids=["figure", "cut"]
)
def test_a_later_copy_with_more_to_tell_stands_for_the_others(change):
    text = tiny.TEXTS[0]
    articles = [Article(change(text), "first", time=day(1)), Article(text, "revised", time=day(2))]
    stale = Article(change(text) + " Reporting by staff.", "stale", time=day(3))
    assert [each.copy_of for each in mark_copies([*articles, stale])] == ["revised", None, "revised"]
    assert [each.copy_of for each in mark_copies([stale], known=mark_copies(articles))] == ["revised", None, "revised"]


@pytest.mark.parametrize("counter", ["Readers left {} comments", "Last updated {} hours ago"])
def test_a_pages_counter_revises_nothing(counter):
    visits = [Article(f"{tiny.TEXTS[0]} {counter.format(count)}", str(count), time=day(1)) for count in (3, 9)]
    assert [each.copy_of for each in mark_copies(visits)] == [None, "3"]
