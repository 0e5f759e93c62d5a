import pytest

from endorsum.summary.citations import support
from tests import tiny

FERRY = tiny.dossier(*tiny.TEXTS[:3])


def test_every_article_that_agrees_is_cited_once():
    lines = support("The ferry hit a reef in fog, and all 212 people on board were rescued.", FERRY)
    assert sorted({line.article.id for line in lines}) == ["1", "2", "3"]
    assert all("212" in line.article.text[line.span.start : line.span.end] for line in lines)


def test_a_fused_sentence_cites_both_of_its_passages():
    lines = support("The Northern Petrel was built in 1998, and inspectors have removed the voyage recorder.", FERRY)
    assert sorted(line.text[:14] for line in lines) == ["Its inspectors", "The Northern P"]


def test_every_sentence_of_an_article_cites_itself_first():
    dossier = tiny.dossier(*tiny.TEXTS, "So it is. 1,200 <mask> İstanbul ß.")
    assert all(support(line.text, dossier)[0].text == line.text for line in dossier.lines)


@pytest.mark.parametrize(
    "planted",
    [
        "All 221 passengers and crew were rescued on Monday after the ferry hit a reef in fog.",
        "All 90 passengers and crew were rescued on Monday after the ferry hit a reef in fog.",
        "All 21 passengers and crew were rescued on Monday after the ferry hit a reef in fog.",
        "One was treated in hospital for minor injuries.",
        "Twelve people were treated in hospital for minor injuries.",
        "All 212 passengers and crew were rescued on Friday after the ferry hit a reef in fog.",
        "Okafor: All 212 passengers and crew were rescued on Monday after the ferry hit a reef in fog.",
        "All 212 passengers and crew were rescued after the ferry Northern Petre hit a reef in fog.",
        "The captain was drunk when the ferry hit a reef.",
        "The operator, Island Lines, has suspended the route until further notice, police say.",
        "It was.",
    ],
)
def test_a_planted_fault_gets_no_support(planted):
    assert support(planted, FERRY) == []
