import random
from collections import Counter
from datetime import UTC, datetime

import numpy as np
import pytest

from endorsum.events import blocks, grouping
from endorsum.events.vectors import Features
from endorsum.events.words import Words
from endorsum.records import Article
from endorsum.text import WORD
from tests import tiny


def group(articles, chunk=1000):
    features = [Features.of(articles[first : first + chunk]) for first in range(0, len(articles), chunk)]
    return grouping.group(features, np.zeros(len(articles), bool))[0].tolist()


def same_groups(found, wanted):
    return len(set(found)) == len(set(wanted)) == len(set(zip(found, wanted, strict=True)))


def report(rng, topic_words, **fields):
    words = rng.choices(topic_words, k=100) + [f"common{rng.randrange(3000)}" for _ in range(140)]
    return Article(" ".join(rng.sample(words, len(words))), **fields)


@pytest.mark.parametrize("places", [range(9), range(3), [0, 1], [0, 3], [0], [0, 3, 4, 6]])
def test_the_samples_fall_into_their_events_however_few(places):
    assert same_groups(group([Article(tiny.TEXTS[place]) for place in places]), [place // 3 for place in places])


@pytest.mark.parametrize("seed", range(3))
def test_events_of_all_sizes_survive_small_blocks_and_many_tasks(seed, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 100)
    monkeypatch.setattr(blocks, "FULL_BLOCK", 300)
    monkeypatch.setattr(grouping, "ARTICLES_A_TASK", 150)
    rng = random.Random(seed)
    events = [event for event in range(150) for _ in range(rng.choice([1, 1, 1, 2, 3, 8, 30]))]
    rng.shuffle(events)
    articles = [report(rng, [f"event{event}word{n}" for n in range(25)]) for event in events]
    assert same_groups(group(articles, chunk=97), events)


def test_a_chain_of_similar_stories_is_no_giant_event():
    rng = random.Random(0)
    chain = [report(rng, [f"word{n}" for n in range(2 * step, 2 * step + 25)]) for step in range(400)]
    assert max(Counter(group(chain)).values()) <= 25


def test_the_same_kind_of_news_years_apart_is_two_events():
    rng, words, years = random.Random(0), [f"word{n}" for n in range(25)], [2020, 2026] * 3
    assert same_groups(group([report(rng, words, time=datetime(year, 3, 9, tzinfo=UTC)) for year in years]), years)


def test_texts_without_content_words_stay_apart():
    assert group([Article("It is."), Article("And so on.")]) == [0, 1]


@pytest.mark.parametrize("text", [*tiny.TEXTS[:2], "", "Straße, ÉCOLE; l’été — 3.5% _x_ l’ÉTÉ"])
def test_words_hash_alike_exactly_when_they_are_alike(text):
    words = Words.of(text)
    found = [words.text[start:end] for start, end in words.spans]
    assert found == WORD.findall(text.casefold())
    assert same_groups(found, words.hashes.tolist())


@pytest.mark.parametrize("settled", [0, 200])
def test_a_story_larger_than_a_block_is_one_event(monkeypatch, settled):
    monkeypatch.setattr(blocks, "BLOCK", 100)
    rng, events = random.Random(0), [0] * 400 + list(range(1, 300))
    articles = [report(rng, [f"event{event}word{n}" for n in range(25)]) for event in events]
    found, _ = grouping.group([Features.of(articles)], np.arange(len(events)) < settled)
    assert np.where(found < settled, 0, found).tolist().count(0) == 400
    assert found[400:].min() >= 400
