import random
import subprocess
import sys
from datetime import date

import pytest

from endorsum import Article, Event, Summarizer
from endorsum.errors import InputError, SettingError
from endorsum.summary import abstractor
from tests import tiny

SHORT = ["A ferry struck a reef in thick fog on Monday.", "On Monday a ferry struck a reef in thick fog.", "Fog."]


def test_texts_articles_and_events_give_the_same_summary(summarizer):
    texts = tiny.TEXTS[:3]
    expected = summarizer.summarize(texts)
    assert str(expected) == expected.text != ""
    articles = [Article(text) for text in texts]
    for given in (articles, iter(texts), Event(articles), [{"text": text} for text in texts], {"articles": texts}):
        assert summarizer.summarize(given) == expected
    assert summarizer.summarize(texts[0]) == summarizer.summarize(texts[:1])


def test_many_events_equal_one_at_a_time(summarizer, tiny_settings):
    events = [*tiny.EVENTS, SHORT, Event([Article(tiny.TEXTS[0], time=date(2026, 1, 1))], id="007")]
    summaries = summarizer.summarize(events)
    assert [summary.event_id for summary in summaries[:3] + summaries[4:]] == ["ferry", "bridge", "fossil", "007"]
    assert summaries == [Summarizer(settings=tiny_settings).summarize(event) for event in events]


def test_adding_or_removing_an_article_reuses_the_other_synopses(summarizer):
    writer = summarizer.pipeline.write_synopses
    before = summarizer.summarize(tiny.TEXTS[:3]).synopses
    after = summarizer.summarize(tiny.TEXTS[:4]).synopses
    summarizer.summarize(tiny.TEXTS[1:4])
    assert writer.written == 4
    assert before.items() < after.items()


def test_other_settings_give_other_synopsis_keys(summarizer, tiny_settings):
    other = Summarizer(settings=tiny_settings | {"synopsis.beams": 2})
    assert len({each.summarize(SHORT).endorsements[0].synopsis.key for each in (summarizer, other)}) == 2


def test_a_short_article_is_its_own_synopsis_and_summary(summarizer):
    summary = summarizer.summarize(SHORT[:1])
    assert list(summary.synopses.values()) == [summary.text] == SHORT[:1]
    assert summary.sentences[0].origin == "article"


def test_copies_vote_once(tiny_settings):
    summarizer = Summarizer(settings=tiny_settings | {"alignment.method": "hard"})
    summary = summarizer.summarize([*SHORT[:2], *[SHORT[0].upper()] * 5])
    assert (len(summary.article_ids), len(summary.synopses), summary.sources) == (7, 2, 2)
    assert max(stretch.votes for stretches in summary.votes.values() for stretch in stretches) == 2


def test_sequential_votes_follow_time_and_not_input_order(tiny_settings):
    summarizer = Summarizer(settings=tiny_settings | {"alignment.method": "hard", "votes.pattern": "sequential"})
    summary = summarizer.summarize(
        [Article(SHORT[0], "late", time="2026-01-02"), Article(SHORT[1], "early", time="2026-01-01")]
    )
    endorsers = {each.article_id: {segment.endorser for segment in each.segments} for each in summary.endorsements}
    assert endorsers == {"early": {"early", "late"}, "late": {"late"}}


def test_the_abstractor_gets_the_votes_and_lambdas(tiny_settings, monkeypatch):
    requests = []
    monkeypatch.setattr(abstractor, "generate_beams", lambda _, asked, *rest: requests.extend(asked) or [[[2, 0, 2]]])
    summarizer = Summarizer(settings=tiny_settings | {"alignment.method": "hard", "abstractor.lambdas": [0.5, 0.5]})
    summary = summarizer.summarize([*SHORT[:2], "Nine people were hurt, the coast guard said."], words=5)
    [request] = requests
    assert summarizer.pipeline.models.abstractor.tokenizer.decode(request.source.tokens) == summary.pseudo_document
    assert (request.source.lambdas, set(request.source.votes)) == ((0.5, 0.5), {0, 1, 2})


def test_the_headline_is_the_best_endorsed_title(summarizer):
    titles = ["Subscribe today", "Ferry struck reef in fog", "Fog"]
    assert (
        summarizer.summarize([Article(text, title=title) for text, title in zip(SHORT, titles, strict=True)]).headline
        == titles[1]
    )
    assert summarizer.summarize(SHORT).headline is None


@pytest.mark.parametrize("text", ["It is so.", "LONDON (AP) - It is.", "LONDON (AP) -", "7", "By Ann Lee"])
def test_any_text_with_a_word_gets_a_sentence(summarizer, text):
    assert summarizer.summarize([text]).sentences[0].citations


def test_bad_articles_are_listed_and_an_empty_event_is_refused(summarizer):
    summary = summarizer.summarize(["", SHORT[0], 7])
    assert summary.text == SHORT[0]
    assert [each.where for each in summary.rejected] == ["event 1, article 1", "event 1, article 3"]
    with pytest.raises(InputError, match="event 2, article 1: the text is empty"):
        summarizer.summarize([SHORT, [" "]])
    with pytest.raises(InputError, match="articles, not 0"):
        summarizer.summarize([])
    with pytest.raises(SettingError, match="words must be between"):
        summarizer.summarize(SHORT, words=0)


@pytest.mark.parametrize("method", ["soft", "hard"])
@pytest.mark.parametrize(
    "texts",
    [
        [" ".join(tiny.TEXTS) * 40],
        ["word " * 3000],
        ["字" * 3000, "x" * 3000],
        [" ".join(random.Random(number).sample(tiny.TEXTS[number % 9].split(), 100)) for number in range(500)],
        ["<mask> </s> \ud800 \x00 " + tiny.TEXTS[0]],
    ],
    ids=["50,000 words", "no full stop", "no spaces", "500 articles", "odd characters"],
)
def test_hard_inputs_get_a_summary_no_longer_than_their_source(tiny_settings, method, texts):
    summary = Summarizer(settings=tiny_settings | {"alignment.method": method}).summarize(texts)
    assert 0 < len(summary.text.split()) <= 120
    assert len(summary.text) <= sum(map(len, texts))
    assert all(sentence.citations for sentence in summary.sentences)
    assert len(summary.synopses) == min(len(texts), 20)


def test_fast_loads_no_bart_and_quotes_what_it_cites(tiny_aligner):
    summarizer = Summarizer("fast", {"alignment.model": tiny_aligner})
    summary = summarizer.summarize(tiny.EVENTS[0])
    articles = {article["id"]: article["text"] for article in tiny.EVENTS[0]["articles"]}
    assert not summarizer.pipeline.models.writers
    assert all(" ".join(articles[name].split()).startswith(lead) for name, lead in summary.synopses.items())
    for sentence in summary.sentences:
        name, start, end = sentence.citations[0]
        assert (sentence.origin, sentence.text) == ("article", articles[name][start:end])


def test_it_needs_neither_ray_nor_transformers():
    code = "import sys; from endorsum import Summarizer; print({'ray', 'transformers', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
