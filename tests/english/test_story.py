import pytest

from endorsum.english.story import find_boilerplate, story_sentences
from endorsum.records import Article, Event

STRUCK = "A ferry struck a reef near Port Ansel in thick fog."
RESCUED = "Lifeboats rescued all 212 passengers within four hours."


def stories(*articles, boilerplate=()):
    articles = [Article(each) if isinstance(each, str) else each for each in articles]
    spans = story_sentences(articles, boilerplate)
    return [[article.text[start:end] for start, end in own] for article, own in zip(articles, spans, strict=True)]


@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
@pytest.mark.parametrize(
    "line",
    [
        "Advertisement",
        "Copyright 2026 The Quay Courier.",
        "Ruth Ilves is a shipping reporter for the Courier.",
        "What happens next",
        "By Ruth Ilves, shipping editor.",
        "Related: Mayor jailed for four years over bribes.",
        "ALSO READ: Three dead as coach overturns.",
        "The ferry lies on the reef. (Photo: Ruth Ilves/Quay Courier)",
        "A tug approaches the ferry off Port Ansel, March 9, 2026.",
        "We use cookies to improve this site.",
        "Your support keeps local news alive.",
        "The post Ferry hits reef appeared first on Quay Courier.",
        "(Reporting by Ruth Ilves; editing by Leo Stannard.)",
        "MAYOR JAILED FOR FOUR YEARS.",
        "The owners said that they would… [+3021 chars]",
    ],
)
def test_the_page_around_a_story_is_left_out(line, gap):
    assert stories(gap.join([line, STRUCK, line, RESCUED, line])) == [[STRUCK, RESCUED]]


@pytest.mark.parametrize(
    "dateline",
    ["PORT ANSEL (AP) _ ", "PORT ANSEL, Norway -- ", "(CNN) ", "Oslo (Reuters) - ", "OSLO: ", "Oslo, March 9 (NTB) – "],
)
def test_a_dateline_is_dropped(dateline):
    assert stories(dateline + STRUCK) == [[STRUCK]]


@pytest.mark.parametrize(
    "sentence",
    [
        "NATO-led ships joined the search.",
        "U.S.–China trade talks collapsed.",
        "COVID–19 cases rose.",
        "US - China trade talks collapsed.",
        "Hamas - Israel talks collapsed.",
        "Rep. Ruth Ilves (D-Calif.) - Stannard's chief accuser - resigned.",
        "The suspect first appeared in court on Tuesday.",
        "Share prices fell 12 percent.",
        "The following day, Sen. Ilves (R) resigned.",
        "The trial is set for March 3, 2021.",
        'Police said: "Three people are dead."',
        "Three people died: a man and two children.",
        "Editors at the paper changed its privacy policy.",
        "NASA -- Boeing's biggest customer -- cancelled the order.",
        "Australian Federal Police (AFP) Commissioner Ilves resigned.",
        "The treaty was signed on March 9, 2026.",
        '"You could see nothing," a passenger said.',
    ],
)
def test_a_sentence_of_the_story_stays_whole(sentence):
    assert stories(f"{sentence}\n\n{RESCUED}\n\n{sentence}") == [[sentence, RESCUED, sentence]]


def test_a_line_that_an_outlet_repeats_under_unrelated_titles_is_its_own():
    slogan, background = "The Courier has served the coast since 1921.", "The ferry was built in 1998."
    titles = ["Ferry hits reef", "Ferry refloated", "Ferry scrapped"]
    articles = [
        Article(f"{title} at dawn.\n{background}\n{slogan}", title, title, url="https://quay.example.com/")
        for title in titles
    ]
    boilerplate = find_boilerplate(Event([each]) for each in articles)
    assert stories(articles[0], boilerplate=boilerplate) == [["Ferry hits reef at dawn.", background]]
    assert not find_boilerplate(Event([each]) for each in articles[:2])


def test_a_round_up_keeps_only_its_item_on_the_event():
    items = ["Brightwell Foods lost its chief.", "A ferry is stuck on a reef.", "Pinewick cancelled a space game."]
    assert stories(f"{STRUCK}\n\n{RESCUED}", "\n\n".join(items)) == [[STRUCK, RESCUED], items[1:2]]


def test_a_teaser_serves_up_to_its_last_whole_clause_only_if_there_is_nothing_else():
    clause = "A ferry with 212 people on board struck a reef near Port Ansel"
    teaser = f"{clause}, forcing the owners to… [+300 chars]"
    assert stories(teaser) == [[clause]]
    assert stories(teaser, STRUCK) == [[], [STRUCK]]


@pytest.mark.parametrize("piece", ["A ", "A. ", '"a ', "(", "The A: ", "a\n", "... ", ".", "‘a "])
def test_odd_text_has_a_story_too(piece):
    assert stories("word " + piece * 50_000)[0]
