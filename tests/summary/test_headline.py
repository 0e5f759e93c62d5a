import pytest

from endorsum.endorsement.dossier import Dossier
from endorsum.records import Article
from endorsum.summary.check import Verdict
from endorsum.summary.headline import choose_headline
from tests import tiny

SUMMARY = "A ferry fire killed 40 people off Port Ansel."


def headline(*titles, **options):
    articles = [
        Article(SUMMARY, str(n), title, url="https://quaycourier.example.com") for n, title in enumerate(titles)
    ]
    return tiny.finish(choose_headline([SUMMARY], Dossier.of(articles)), **options)


@pytest.mark.parametrize(
    "title",
    [
        "Ferry Fire Kills 12",
        "Ferry fire kills 52",
        "What we know about the Port Ansel ferry fire",
        "Port Ansel ferry fire, explained",
        "I survived the Port Ansel ferry fire",
        "Was the ferry fire avoidable?",
        "Opinion: A ferry fire that Port Ansel saw coming",
        "Quay Courier",
        "Council approves budget",
    ],
)
def test_a_title_that_is_no_headline_for_the_summary_is_passed_over(title):
    assert headline(title) is None
    assert headline(title, "Dozens die on ferry in fire") == "Dozens die on ferry in fire"


@pytest.mark.parametrize("title", ["{} | World news | Quay Courier", "{} - Quay Courier", "BREAKING: {}"])
def test_a_site_or_a_label_is_cut_off(title):
    assert headline(title.format("Ferry fire kills 40")) == "Ferry fire kills 40"


def test_a_headline_keeps_who_says_so():
    assert headline("Ferry fire kills 40 - Kremlin") == "Ferry fire kills 40 - Kremlin"


def test_a_title_that_the_summary_contradicts_is_passed_over():
    assert headline("All survive ferry fire", check=lambda _: [Verdict(0, 1)]) is None
