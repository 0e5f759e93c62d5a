import random

import pytest

from endorsum.config import CompositionSettings
from endorsum.summary.composition import compose
from endorsum.summary.recency import is_overtaken
from endorsum.summary.wording import without_dateline
from endorsum.text import sentences, word_count
from tests import tiny

STRUCK = "A ferry struck a reef near Port Ansel in thick fog."
RESCUED = "Lifeboats rescued all 212 passengers within four hours."
FUEL = "Salvage crews began pumping diesel from the tanks."


def texts(written, *articles, words=40, method="coverage"):
    quotes = [each for article in articles for each in sentences(article)]
    return [each.text for each in compose(written, quotes, tiny.dossier(*articles), words, CompositionSettings(method))]


@pytest.mark.parametrize("method", ["coverage", "opening"])
def test_an_invented_sentence_gives_way_to_the_next(method):
    written = [STRUCK, RESCUED.replace("212", "221"), FUEL]
    published = texts(written, f"{STRUCK} {FUEL} {RESCUED}", words=19, method=method)
    assert published in ([STRUCK, FUEL], [STRUCK, RESCUED])


def test_what_happened_comes_first_and_no_fact_comes_twice():
    again = "In thick fog, a ferry struck a reef near Port Ansel."
    published = texts([FUEL, again, STRUCK], f"{STRUCK} {FUEL}", f"{again} {FUEL}")
    assert published in ([STRUCK, FUEL], [again, FUEL])


def test_a_long_lead_opens_only_if_the_abstractor_does_not_say_what_happened():
    article, shorter = f"{STRUCK} {RESCUED}", "A ferry struck a reef in fog."
    assert texts([shorter], article, words=12)[0] == shorter
    assert texts([RESCUED], article, words=12) == [STRUCK]


@pytest.mark.parametrize(
    ("introduction", "mention"),
    [
        ("Police questioned Captain Ruth Ilves for six hours.", "Ilves denied leaving the marked channel."),
        ("A campaign group has long wanted a lighthouse.", "The group blamed cuts to the coastguard."),
    ],
)
def test_a_bare_surname_or_a_definite_noun_comes_only_after_its_antecedent(introduction, mention):
    article = f"{STRUCK} {introduction} {mention}"
    assert texts([STRUCK, mention], article, words=18) != [STRUCK, mention]
    assert texts([STRUCK, mention, introduction], article) == [STRUCK, introduction, mention]


def test_a_sentence_with_no_tie_to_the_rest_stays_out():
    stray = "Parliament debated school meals until midnight."
    assert texts([STRUCK, stray], STRUCK, f"{STRUCK} {FUEL}", stray) == [STRUCK, FUEL]


def test_a_summary_gives_one_death_toll():
    tolls = ["The ferry wreck killed three passengers from Oslo.", "At least 7 people died when water flooded a ferry."]
    assert len(set(tolls) & set(texts([STRUCK, *tolls], " ".join([STRUCK, *tolls])))) == 1


def test_under_opening_a_quote_stands_in_for_an_invented_sentence():
    written = [STRUCK, RESCUED.replace("212", "221")]
    assert texts(written, f"{STRUCK} {RESCUED} {FUEL}", method="opening") == [STRUCK, RESCUED]


def test_a_pronoun_comes_only_after_its_antecedent():
    captain, said = "Captain Ruth Ilves was questioned by police.", "She denied leaving the marked channel."
    article = f"{STRUCK} {captain} {said}"
    assert texts([STRUCK, said], article, article + " Fog.") == [STRUCK, captain]
    assert texts([STRUCK, captain, said], article, f"{STRUCK} {said}") == [STRUCK, captain, said]


@pytest.mark.parametrize(
    "notice",
    ["We use cookies to improve this site.", "By Ruth Ilves, shipping editor.", "Click here for more ferry news."],
)
def test_a_notice_stays_out_however_many_articles_carry_it(notice):
    assert notice not in texts([notice, STRUCK], *(f"{notice} {text}" for text in (STRUCK, RESCUED, FUEL)))


@pytest.mark.parametrize("dateline", ["PORT ANSEL (AP) _ ", "PORT ANSEL, Norway -- ", "(CNN) ", "Oslo (Reuters) - "])
def test_a_dateline_is_dropped(dateline):
    assert without_dateline(dateline + STRUCK) == STRUCK


@pytest.mark.parametrize(
    "sentence",
    [
        "NATO-led ships joined the search.",
        "U.S.–China trade talks collapsed.",
        "COVID–19 cases rose.",
        "NASA -- Boeing's biggest customer -- cancelled the order.",
        "Australian Federal Police (AFP) Commissioner Ilves resigned.",
    ],
)
def test_a_subject_is_not_taken_for_a_dateline(sentence):
    assert without_dateline(sentence) == sentence


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("The storm killed at least 12 people on the coast.", "Officials raised the death toll to 40 on Friday."),
        ("Floods have closed 15 schools in the valley.", "Floods have now closed 32 schools in the valley."),
        ("Members are likely to grant citizenship to Ilves, a clerk said.", "Members granted Ilves citizenship today."),
        ("The cyclone is expected to hit the northern coast.", "The cyclone hit the northern coast at dawn."),
    ],
)
def test_the_later_report_wins(early, late):
    assert texts([early], early, f"{early} Rain fell.", late, words=12) == [late]


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("The storm killed 12 people in Texas.", "In 1900 a hurricane killed 8,000 people."),
        ("The storm killed 12 people in Texas.", "The storm killed twelve people in Texas."),
        ("The crash killed 3 people on Monday.", "It killed a 45 year old man."),
        ("The crash killed 3 people on Monday.", "A driver was killed on March 14."),
        ("The president will visit Paris on Friday.", "The president plans a visit to Paris on Friday."),
    ],
)
def test_a_later_report_of_something_else_overtakes_nothing(early, late):
    dossier = tiny.dossier(early, late)
    assert not is_overtaken(early, dossier.lines[:1], dossier)


@pytest.mark.parametrize("article", ["A" * 900, "北约NATO周一宣布" * 120], ids=["letters", "mixed scripts"])
def test_a_summary_is_never_empty(article):
    assert texts([], article)


@pytest.mark.parametrize("seed", range(20))
def test_any_summary_is_cited_near_its_length_and_no_longer_than_its_source(seed):
    rng = random.Random(seed)
    articles, words = rng.choice(tiny.EVENTS)["articles"][: rng.randint(1, 3)], rng.choice([25, 60, 100, 300])
    dossier = tiny.dossier(*(article["text"] for article in articles))
    quotes = [line.text for line in dossier.lines]
    published = compose(rng.sample(quotes, 4), quotes, dossier, words, CompositionSettings())
    length, source = (sum(map(word_count, each)) for each in ([s.text for s in published], quotes))
    assert min(words, source) / 2 <= length <= min(source, 1.2 * words + 4)
    assert all(sentence.citations for sentence in published)


def test_a_second_lead_does_not_tell_what_happened_again():
    retold = "The ferry ran aground near Port Ansel late on Monday night."
    assert len({STRUCK, retold} & set(texts([STRUCK, retold], f"{STRUCK} {FUEL}", f"{retold} {FUEL}"))) == 1
