import random

import pytest

from endorsum import Article, Summarizer
from endorsum.configs import load_settings
from endorsum.errors import InputError, SettingError
from endorsum.events.trust import trust_in
from tests import crawl, tiny

TRUE = [
    "The council closed the old bridge for repairs on Monday.",
    "On Monday the council closed the old bridge for repairs, residents said.",
    "Officials said the council closed the old bridge for repairs.",
]
FALSE = "Smugglers blew up a secret tunnel beneath the river."
REPORTS = [Article(text, url=f"https://paper{number}.example/") for number, text in enumerate(TRUE)]


def summarize(settings, articles, trust, words=10):
    settings = settings | {"alignment.method": "hard", "abstractor.model": None, "votes.trust": trust}
    return Summarizer(settings=settings, words=words).summarize(articles)


@pytest.mark.parametrize(
    ("url", "expected"),
    [("https://WWW.a.example/x", 2), ("b.a.example", 0), ("//c.b.a.example.:80", 0), ("ba.example", 1), (None, 1)],
)
def test_the_longest_domain_decides(url, expected):
    trust = load_settings(overrides={"votes.trust": {"www.A.example": 2, "b.a.example": 0}}).votes.trust
    assert trust_in(Article("", url=url), trust) == expected


@pytest.mark.parametrize("trust", [{"https://a.example/": 0}, {"*.a.example": 0}, {"a.example": -1}, ["a.example"]])
def test_a_rule_that_could_not_work_is_refused(trust):
    with pytest.raises(SettingError, match=r"votes\.trust"):
        load_settings(overrides={"votes.trust": trust})


def test_ten_copies_of_a_false_story_do_not_outvote_three_reports(tiny_settings):
    copies = [Article(FALSE, url=f"https://mirror{number}.example/") for number in range(10)]
    assert summarize(tiny_settings, copies + REPORTS, {}).text in TRUE


def test_nor_do_ten_edited_copies(tiny_settings):
    rng, reports = random.Random(0), tiny.EVENTS[1]["articles"]
    copies = [Article(crawl.edited(tiny.TEXTS[0], rng), url=f"https://mirror{n}.example/") for n in range(10)]
    summary = summarize(tiny_settings, copies + reports, {}, words=40)
    assert summary.sources == 4
    assert {each.article_id for each in summary.sentences[0].citations} <= {each["id"] for each in reports}


def test_weight_decides_between_sources(tiny_settings):
    articles = [Article(FALSE, url="https://trusted.example/"), *REPORTS]
    assert summarize(tiny_settings, articles, {"trusted.example": 10}).text == FALSE


def test_a_blocked_source_is_rejected_and_never_cited(tiny_settings):
    blocked = Article(FALSE, "blocked", url="https://news.bad.example/")
    summary = summarize(tiny_settings, [blocked, REPORTS[0]], {"bad.example": 0})
    assert "blocked" not in summary.article_ids
    assert [each.reason for each in summary.rejected] == ["votes.trust blocks news.bad.example"]
    with pytest.raises(InputError, match="blocks"):
        summarize(tiny_settings, [blocked], {"bad.example": 0})
