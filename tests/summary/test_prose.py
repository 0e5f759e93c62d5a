import random

import pytest

from endorsum.endorsement.ledes import Ledes, without_opinion
from endorsum.summary.composition import compose
from endorsum.summary.length import longest_allowed
from endorsum.text import word_count
from tests import tiny

STRUCK = "A ferry struck a reef near Port Ansel in thick fog."
RESCUED = "Lifeboats rescued all 212 passengers from the ferry within four hours."
FUEL = "Salvage crews began pumping diesel from tanks of the ferry."
ARTICLE = f"{STRUCK} {RESCUED} {FUEL}"


def composed(beams, *articles, words=25, method="prose", echo=0.0):
    return tiny.finish(compose(method, beams, [], Ledes(tiny.dossier(*articles)), words), echo=echo)


def texts(beams, *articles, **options):
    return [sentence.text for sentence in composed(beams, *articles, **options)]


def test_a_sentence_that_fails_is_left_out_and_nothing_fills_its_place():
    published = composed([[STRUCK, "Lifeboats rescued 221 passengers.", FUEL]], ARTICLE, words=32)
    assert [(each.text, each.origin) for each in published] == [(STRUCK, "abstractor"), (FUEL, "abstractor")]


def test_another_beam_comes_before_an_opening():
    assert texts([[STRUCK.replace("Ansel", "Orlen"), RESCUED], [STRUCK, FUEL]], ARTICLE) == [STRUCK, FUEL]


@pytest.mark.parametrize("beams", [[], [["The captain was drunk on the bridge.", STRUCK]], [[FUEL, STRUCK]]])
def test_without_a_sound_first_sentence_one_articles_opening_is_quoted(beams):
    other = "Hundreds of holidaymakers are stuck on board a ferry on a reef. Divers inspected the hull of the ferry."
    published = composed(beams, ARTICLE, other, words=22)
    assert {each.origin for each in published} == {"article"}
    assert [each.text for each in published] == [STRUCK, RESCUED]


def test_no_fact_comes_twice_in_the_same_words_or_in_others():
    again = "In thick fog, a ferry struck a reef near Port Ansel."
    assert texts([[STRUCK, again, FUEL]], f"{STRUCK} {FUEL} {again}") == [STRUCK, FUEL]
    assert texts([[STRUCK, FUEL]], ARTICLE, echo=0.9) == [STRUCK]


def test_a_second_lede_does_not_tell_what_happened_again():
    retold = "A ferry ran aground near Port Ansel late on Monday night with hundreds asleep below."
    assert retold not in texts([[STRUCK, retold, FUEL]], f"{retold} {FUEL}", ARTICLE)[1:]


@pytest.mark.parametrize(
    ("introduction", "mention"),
    [
        ("Police questioned the ferry's captain, Ruth Ilves, for hours.", "Ilves denied leaving the channel in fog."),
        ("A campaign group has long wanted a light on the reef.", "The group blamed cuts for the ferry wreck."),
        ("The Marine Safety Board (MSB) boarded the ferry.", "Inspectors from the MSB removed logs from the reef."),
        ("Captain Ruth Ilves of the ferry was questioned.", "She denied leaving the marked channel in fog."),
    ],
)
def test_a_mention_comes_only_after_its_antecedent(introduction, mention):
    article = f"{STRUCK} {introduction} {mention}"
    assert texts([[STRUCK, mention]], article, words=20) == [STRUCK]
    assert texts([[STRUCK, introduction, mention]], article, words=35) == [STRUCK, introduction, mention]


def test_a_sentence_with_no_tie_to_the_rest_stays_out():
    stray = "Parliament debated school meals until midnight."
    assert texts([[STRUCK, stray, FUEL]], f"{ARTICLE} {stray}") == [STRUCK, FUEL]


def test_a_summary_gives_one_death_toll():
    tolls = ["The ferry wreck killed three passengers from Oslo.", "At least 7 people died when water flooded a ferry."]
    assert texts([[STRUCK, *tolls]], " ".join([STRUCK, *tolls])) == [STRUCK, tolls[0]]


@pytest.mark.parametrize("method", ["prose", "coverage", "opening"])
@pytest.mark.parametrize("article", ["A" * 900, "北约NATO周一宣布" * 120], ids=["letters", "mixed scripts"])
def test_a_summary_is_never_empty(article, method):
    assert texts([], article, method=method)


@pytest.mark.parametrize("method", ["prose", "coverage"])
@pytest.mark.parametrize("seed", range(10))
def test_any_summary_is_cited_and_within_its_length(seed, method):
    rng = random.Random(seed)
    articles = [each["text"] for each in rng.choice(tiny.EVENTS)["articles"][: rng.randint(1, 3)]]
    words = rng.choice([40, 60, 100, 300])
    lines = [line.text for line in tiny.dossier(*articles).lines]
    published = composed([rng.sample(lines, 4)], *articles, words=words, method=method)
    assert 0 < sum(word_count(each.text) for each in published) <= longest_allowed(words)
    assert all(sentence.citations[0].role == "drawn" for sentence in published)
    assert len({each.text for each in published}) == len(published)


def test_an_opinion_is_published_as_one_and_only_without_a_report():
    view = "The ferry wreck on the reef is a disgrace. We should be ashamed. Who runs the port? I despair."
    assert texts([], view) == ["An article says: “The ferry wreck on the reef is a disgrace.”"]
    assert without_opinion(Ledes(tiny.dossier(view, STRUCK))).dossier.lines[0].text == STRUCK


@pytest.mark.parametrize(
    "filler",
    [
        "The warning was issued by a harbour master.",
        "The owners are likely to lose any lawsuit.",
        "Fares were 12, 14, 19, 25 and 31 euros.",
    ],
)
def test_a_formality_a_guess_or_a_table_stays_out(filler):
    assert texts([[STRUCK, filler, RESCUED]], f"{STRUCK} {filler} {RESCUED}") == [STRUCK, RESCUED]


def test_a_slip_in_copying_is_mended_and_a_garbled_name_is_not_published():
    assert texts([[STRUCK.replace("Ansel in", "ansel in"), FUEL]], ARTICLE) == [STRUCK, FUEL]
    article = f"{STRUCK} Captain Wickramanayake stayed on the bridge of the ferry all night."
    assert texts([[STRUCK, "Captain Wickramasinghe stayed on the ferry."]], article, words=20) == [STRUCK]
