import random

import pytest

from endorsum.config import PseudoDocumentSettings
from endorsum.endorsement.dossier import Dossier
from endorsum.endorsement.ledes import Ledes
from endorsum.endorsement.select import pseudo_document
from endorsum.endorsement.votes import Candidate
from endorsum.english.sentences import sentence_spans
from endorsum.records import Article, Endorsement, Segment
from tests import tiny

FERRY, FOG, FUEL = "The ferry struck a reef.", "The fog was thick.", "No fuel has leaked."
AGAIN = "A reef was struck by the ferry."


def candidate(text, *endorsed, trust=1, title=None):
    segments = [Segment(text.index(phrase), text.index(phrase) + len(phrase), text) for phrase in endorsed]
    return Candidate(Article(text, text, title), sentence_spans(text), Endorsement(text, None, segments), trust)


@pytest.fixture
def select(tokenizer):
    def select(candidates, tokens=600, repeat_share=None, min_words_ratio=0, words=60, ranking="votes"):
        settings = PseudoDocumentSettings(tokens, 0, ranking, repeat_share, min_words_ratio)
        return [passage.text for passage in pseudo_document(Ledes(Dossier(candidates)), tokenizer, settings, words)]

    return select


def test_the_most_endorsed_sentences_come_in_chronological_order(select, tokenizer):
    candidates = [candidate(f"{FOG} {FERRY}", "fog", FERRY), candidate(f"{FUEL} {AGAIN}", FUEL, FUEL, FUEL)]
    assert select(candidates) == [FOG, FERRY, FUEL]
    budget = 2 + len(tokenizer.encode([f" {FERRY} {FUEL}"])[0])
    assert select(candidates, tokens=budget) == [FERRY, FUEL]


def test_by_coverage_a_fact_that_is_in_makes_room_for_another(select, tokenizer):
    candidates = [candidate(f"{text} {FUEL}", text, text, FUEL) for text in (FERRY, AGAIN)]
    budget = 2 + len(tokenizer.encode([f" {FERRY} {AGAIN}"])[0])
    assert select(candidates, budget) == [FERRY, AGAIN]
    assert FUEL in select(candidates, budget, ranking="coverage")


def test_trust_weighs_a_vote(tokenizer):
    [passage] = pseudo_document(
        Ledes(Dossier([candidate(FERRY, FERRY, trust=0.5)])), tokenizer, PseudoDocumentSettings(), 5
    )
    assert set(passage.votes) == {0.5}


def test_a_repeat_is_skipped(select):
    candidates = [candidate(FERRY, FERRY, FERRY, FERRY), candidate(f"{AGAIN} {FUEL}", AGAIN, FUEL)]
    assert select(candidates, repeat_share=0.75) == [FERRY, FUEL]
    assert select(candidates) == [FERRY, AGAIN, FUEL]


def test_with_nothing_endorsed_the_earliest_article_opens(select):
    assert select([candidate(f"{FERRY} {FOG}"), candidate(FUEL)]) == [FERRY, FOG]


def test_too_little_endorsed_text_is_filled_up(select):
    assert select([candidate(f"{FERRY} {FOG} {AGAIN} {FUEL}", FUEL)], min_words_ratio=2, words=6) == [FERRY, FOG, FUEL]


def test_a_sentence_over_the_budget_is_better_than_none(select):
    assert select([candidate(AGAIN)], tokens=4) == [AGAIN]


def test_votes_reach_the_abstractors_tokens_by_characters(tokenizer):
    text = "Café 😀 \n  The   ferry struck a reef near the\nharbour."
    [passage] = pseudo_document(
        Ledes(Dossier([candidate(text, "ferry struck a reef", "a reef")])), tokenizer, PseudoDocumentSettings(), 5
    )
    for level, expected in ((1, "ferry struck a reef"), (2, "a reef")):
        assert (
            tokenizer.decode([t for t, votes in zip(passage.tokens, passage.votes, strict=True) if votes >= level])
            == expected
        )


@pytest.mark.parametrize("seed", range(10))
def test_the_budget_holds_and_every_sentence_is_endorsed(tokenizer, seed):
    rng = random.Random(seed)
    candidates = [candidate(text, *rng.sample(text.split(), 8)) for text in rng.sample(tiny.TEXTS, 4)]
    settings = PseudoDocumentSettings(rng.randint(80, 400), openings=0, min_words_ratio=0)
    document = pseudo_document(Ledes(Dossier(candidates)), tokenizer, settings, 60)
    assert 0 < sum(len(passage.tokens) for passage in document) <= settings.tokens - 2
    assert all(any(passage.votes) for passage in document)
    assert [passage.line.place for passage in document] == sorted({passage.line.place for passage in document})


def test_titles_and_the_best_ledes_come_first(tokenizer):
    crews, inquiry = "Salvage crews arrived at noon.", "An inquiry will open in May."
    candidates = [
        candidate(f"A long night ended at Port Ansel. {inquiry}", inquiry, title="What went wrong?"),
        candidate(f"{FERRY} {crews}", FERRY, title="Ferry strikes reef | Quay Courier"),
        candidate(AGAIN, AGAIN, title="Reef holes ferry"),
    ]
    document = pseudo_document(Ledes(Dossier(candidates)), tokenizer, PseudoDocumentSettings(openings=2), 5)
    texts = [passage.text for passage in document]
    assert texts == ["Ferry strikes reef |", FERRY, crews, "Reef holes ferry |", AGAIN, inquiry]
