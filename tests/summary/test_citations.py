import pytest

from endorsum import Summarizer
from endorsum.errors import InputError
from endorsum.summary import citations
from endorsum.summary.check import Verdict
from tests import tiny

FERRY = tiny.dossier(*tiny.TEXTS[:3])


def credulous(inferences):
    """So that the rules alone decide."""
    return [Verdict(1, 0)]


def support(sentence, dossier):
    return tiny.finish(citations.support(sentence, dossier), credulous)


def test_a_passage_is_cited_only_if_it_agrees():
    fell = "The main index fell 0.32 percent on Monday."
    dossier = tiny.dossier(fell, fell.replace("fell", "closed up"), "On Monday the main index fell 0.32 percent.")
    cited = tiny.finish(citations.cite_given(fell, dossier)).citations
    assert [(each.article_id, each.role) for each in cited] == [("1", "drawn"), ("3", "agrees")]
    assert cited[0].text == fell


def test_a_fused_sentence_cites_both_of_its_passages():
    lines = support("The Northern Petrel was built in 1998, and inspectors have removed the voyage recorder.", FERRY)
    assert sorted(line.text[:14] for line in lines) == ["Its inspectors", "The Northern P"]


def test_a_quotation_cites_itself_first_and_needs_no_check():
    dossier = tiny.dossier(*tiny.TEXTS, "So it is. 1,200 <mask> İstanbul ß.")
    for line in dossier.lines:
        if not line.starts_in_quotation:
            assert tiny.finish(citations.support(line.text, dossier), check=None)[0].text == line.text


@pytest.mark.parametrize(
    ("passages", "sentence", "holds"),
    [
        ("The mayor took harbour bribes, prosecutors said.", "The mayor took harbour bribes.", False),
        ("The mayor took harbour bribes, prosecutors said.", "Prosecutors said the mayor took harbour bribes.", True),
        ("According to a rival, the mayor took harbour bribes.", "The mayor took harbour bribes.", False),
        ("The mayor allegedly took harbour bribes.", "The mayor took harbour bribes.", False),
        ('"It is bad. The mayor took bribes. It is," she said.', "The mayor took bribes.", False),
        ("The mayor took harbour bribes. Police left.", "The mayor took harbour bribes, police said.", False),
        ("Ilves said: 'It is bad. The mayor took bribes. It is so.'", "The mayor took bribes.", False),
        ('"If you ask, it is bad. The mayor took bribes. It is so."', "The mayor took bribes.", False),
        (
            "President Ilves said the mayor took bribes. President Korr left.",
            "President Korr said the mayor took bribes.",
            False,
        ),
        ("Crews towed 12 boats from the harbour, the port said.", "Crews towed 12 boats from the harbour.", True),
        ("The council sacked the mayor, saying that trust had gone.", "The council sacked the mayor.", True),
        (
            "The market burnt, the fire service said. Investigators believe the blaze began in an ice machine.",
            "The fire service said the blaze began in an ice machine.",
            False,
        ),
    ],
)
def test_a_claim_keeps_who_says_so(passages, sentence, holds):
    assert bool(support(sentence, tiny.dossier(passages))) == holds


def test_cite_returns_every_sentence_of_any_text(tiny_settings):
    summarizer = Summarizer(settings=tiny_settings | {"check.model": None})
    article = "The captain was not drunk that night. Lifeboats rescued all 212 passengers."
    text = "Lifeboats rescued 212 passengers. The captain was drunk that night.\n\n- ???"
    sentences = summarizer.cite(text, [article])
    assert [len(each.citations) for each in sentences] == [1, 0, 0]
    assert article[sentences[0].citations[0].start :] == sentences[0].citations[0].text
    assert summarizer.cite(text, article) == sentences
    assert summarizer.cite(" ", [article]) == []
    with pytest.raises(InputError, match="must be text"):
        summarizer.cite(None, [article])
    with pytest.raises(InputError, match="the text is empty"):
        summarizer.cite(text, [""])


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
