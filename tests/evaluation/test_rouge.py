import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from endorsum.evaluation.rouge import Rouge, stem
from tests import tiny


def test_known_values():
    # a b c against a c d. SU4 has a, b, ab, ac, bc and a, c, ac, ad, cd: each text's last unigram is left out.
    assert Rouge()("a b c", ["a c d"]) == pytest.approx(
        {"rouge1": 200 / 3, "rouge2": 0, "rougeSU4": 40, "rougeL": 200 / 3}
    )


def test_skip_pairs_reach_five_positions():
    assert Rouge(recall=True)("a 1 2 3 4 b", ["a b"])["rougeSU4"] == 100
    assert Rouge(recall=True)("a 1 2 3 4 5 b", ["a b"])["rougeSU4"] == 50


def test_references_are_pooled():
    assert Rouge(recall=True)("a b", ["a b", "a c d e f g"])["rouge1"] == 100 * 3 / 8
    assert Rouge()("a b", ["a b", "a c d e f g"])["rougeL"] == 100 * 6 / 12


def test_the_limit_cuts_summary_and_references_by_words_as_typed():
    assert Rouge(words=2)("well-known a b", ["well-known a c"])["rouge2"] == 100


@pytest.mark.parametrize(
    ("word", "expected"), [("children", "child"), ("went", "go"), ("was", "was"), ("rescued", "rescu")]
)
def test_stems(word, expected):
    assert stem(word) == expected


@pytest.mark.parametrize("summary", ["", " ", "…", "字"])
def test_a_summary_without_words_scores_nothing(summary):
    assert set(Rouge()(summary, ["A ferry sank."]).values()) == {0}


@pytest.mark.parametrize("seed", range(5))
def test_one_reference_without_stemming_equals_rouge_score(seed):
    rouge = Rouge(stemming=False)
    summary, reference = map(rouge.lines, random.Random(seed).sample(tiny.TEXTS, 2))
    expected = RougeScorer(["rouge1", "rouge2", "rougeLsum"]).score(reference, summary)
    scores = rouge(summary, [reference])
    assert [scores[name] for name in ("rouge1", "rouge2", "rougeL")] == pytest.approx(
        [100 * score.fmeasure for score in expected.values()]
    )
