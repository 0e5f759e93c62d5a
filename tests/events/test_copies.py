from datetime import UTC, datetime

from endorsum.events.copies import count_sources, mark_copies, originals
from endorsum.records import Article, Event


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
