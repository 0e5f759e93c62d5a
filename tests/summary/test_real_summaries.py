import re

import pytest

from endorsum import Summarizer
from endorsum.english.sentences import ends_sentence
from endorsum.summary.length import longest_allowed
from endorsum.text import content_words, word_count
from tests import tiny

pytestmark = pytest.mark.real_weights
FERRY = tiny.TEXTS[:3]


@pytest.fixture(scope="module")
def real():
    return Summarizer()


def assert_sound(summary, texts):
    source, written = content_words(" ".join(texts)), content_words(summary.text)
    assert len(written & source) >= 0.85 * len(written) > 0
    assert word_count(summary.text) <= word_count(" ".join(texts))


@pytest.mark.parametrize("words", [25, 60, 100])
def test_whole_sentences_within_the_length(real, words):
    summary = real.summarize(FERRY, words=words)
    assert_sound(summary, FERRY)
    assert words / 3 <= word_count(summary.text) <= longest_allowed(words)
    assert all(sentence.citations and ends_sentence(sentence.text) for sentence in summary.sentences)
    assert "abstractor" in {sentence.origin for sentence in summary.sentences}


def test_what_the_sources_repeat_gets_the_most_votes(real):
    summary = real.summarize(FERRY)
    stretches = summary.votes[summary.article_ids[0]]
    assert "struck a reef" in " ".join(FERRY[0][start:end] for start, end, votes in stretches if votes >= 2)
    assert not any("gymnasium" in FERRY[0][start:end] for start, end, votes in stretches if votes >= 2)


def test_odd_articles_get_sound_summaries(real):
    events = [
        [FERRY[0].replace("fog", "<mask> fog </s>").replace("reef", "reef \ud83d")],
        [re.sub(r"[.,\n]+", " ", " ".join(FERRY)).lower()],
        [FERRY[1]],
        ["A ferry ran aground on Monday."],
    ]
    for summary, texts in zip(real.summarize(events), events, strict=True):
        assert_sound(summary, texts)
        assert word_count(summary.text) <= 85


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("The captain was not drunk when the ferry struck a reef.", True),
        ("The captain was drunk when the ferry struck the reef.", False),
        ("Shares in Island Lines dropped 3 percent.", True),
        ("Shares in Island Lines rose 3 percent.", False),
    ],
)
def test_cite_sees_meaning(real, sentence, holds):
    article = "The captain was not drunk when the ferry struck the reef. Shares in Island Lines fell 3 percent."
    [cited] = real.cite(sentence, [article])
    assert bool(cited.citations) == holds
