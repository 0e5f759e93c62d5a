import re

import pytest

from endorsum import Summarizer
from endorsum.text import content_words, ends_sentence, word_count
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
def test_whole_sentences_close_to_the_length(real, words):
    summary = real.summarize(FERRY, words=words)
    assert_sound(summary, FERRY)
    assert abs(word_count(summary.text) - words) <= 15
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
