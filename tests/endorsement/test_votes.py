import random

import pytest

from endorsum.configs import load_settings
from endorsum.endorsement.align import HardAligner
from endorsum.endorsement.endorsers import choose_endorsers
from endorsum.endorsement.tokens import tokenize
from endorsum.endorsement.votes import TOKENS_AT_ONCE, Ballot, endorse
from endorsum.records import Article, Endorsement, Segment, Synopsis, Votes
from tests import tiny

SHARED = "all 212 people on board were rescued"


def ballot(tokenizer, articles, synopses):
    return Ballot(articles, tokenize(tokenizer, [article.text for article in articles]), synopses)


@pytest.mark.parametrize(
    ("pattern", "own_article", "endorsers"),
    [
        ("reciprocal", True, ["abc", "abc", "abc"]),
        ("reciprocal", False, ["bc", "ac", "ab"]),
        ("sequential", True, ["abc", "bc", "c"]),
        ("sequential", False, ["bc", "c", ""]),
    ],
)
def test_who_votes_on_whom(tokenizer, pattern, own_article, endorsers):
    settings = load_settings(overrides={"votes.pattern": pattern, "votes.own_article": own_article})
    articles = [Article(f"The fog was thick.\n\n  Café: {SHARED} yesterday.", id=name) for name in "abc"]
    synopses = dict.fromkeys("abc", Synopsis(SHARED, "key"))
    [candidates] = endorse(
        [ballot(tokenizer, articles, synopses)], HardAligner(tokenizer, settings.alignment), settings
    )
    segments = [candidate.endorsement.segments for candidate in candidates]
    assert ["".join(segment.endorser for segment in each) for each in segments] == endorsers
    assert {articles[0].text[start:end] for each in segments for start, end, _ in each} == {SHARED}


@pytest.mark.parametrize("seed", range(6))
def test_segments_do_not_depend_on_how_events_share_passes(summarizer, monkeypatch, seed):
    rng, settings = random.Random(seed), load_settings(overrides={"votes.pattern": "sequential"})
    aligner = summarizer.pipeline.models.aligner
    aligner = aligner if seed % 2 else HardAligner(aligner.tokenizer, settings.alignment)
    ballots = []
    for _ in range(6):
        texts = rng.sample([*tiny.TEXTS, "Fog.", "\u200b"], rng.randint(1, 8))
        articles = [Article(text, str(number)) for number, text in enumerate(texts)]
        endorsers = rng.sample(articles, rng.randint(1, min(3, len(texts))))
        ballots.append(ballot(aligner.tokenizer, articles, {a.id: Synopsis(a.text[:60], "") for a in endorsers}))
    alone = [endorse([each], aligner, settings)[0] for each in ballots]
    assert any(candidate.endorsement.segments for candidates in alone for candidate in candidates)
    assert endorse(ballots, aligner, settings) == alone
    monkeypatch.setitem(TOKENS_AT_ONCE, "cpu", 1)
    assert endorse(ballots, aligner, settings) == alone


def test_votes_count_overlapping_segments():
    segments = [Segment(0, 10, "a"), Segment(5, 12, "b"), Segment(20, 25, "a")]
    assert Endorsement("a", None, segments).votes == [
        Votes(0, 5, 1),
        Votes(5, 10, 2),
        Votes(10, 12, 1),
        Votes(20, 25, 1),
    ]


def test_the_cap_prefers_distinct_sources():
    loud = [Article(f"loud {n}", f"loud{n}", url=f"https://www.loud.example/{n}") for n in range(490)]
    quiet = [Article(f"quiet {n}", f"quiet{n}", url=f"https://quiet{n}.example/") for n in range(10)]
    chosen = choose_endorsers(loud + quiet, 12)
    assert len(chosen) == 12
    assert chosen[2:] == quiet


def test_one_more_article_changes_one_endorser_at_most():
    articles = [Article(f"text {n}", str(n)) for n in range(80)]
    for count in range(20, 80):
        assert len(set(choose_endorsers(articles[: count + 1], 20)) - set(choose_endorsers(articles[:count], 20))) <= 1
