"""Events with a trap each, through the real models."""

import json
import re

import pytest

from endorsum import Summarizer
from tests import tiny

pytestmark = pytest.mark.real_weights
CASES = [json.loads(line) for line in (tiny.ROOT / "tests/cases/events.jsonl").read_text("utf-8").splitlines()]


@pytest.fixture(scope="module", params=[("default", 60), ("default", 25), ("fast", 60)], ids=str)
def summaries(request):
    config, words = request.param
    return {summary.event_id: summary for summary in Summarizer(config, words=words).summarize(CASES)}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_case_holds(summaries, case):
    summary = summaries[case["id"]]
    expected = case["expected"]
    for pattern in expected.get("must_contain", []):
        assert re.search(pattern, summary.text)
    for pattern in expected.get("must_not_contain", []):
        assert not re.search(pattern, summary.text)
    for pattern in expected.get("headline_must_not_contain", []):
        assert not re.search(pattern, summary.headline or "")
    for pattern in expected.get("no_sentence_may_match", []):
        assert not any(re.search(pattern, sentence.text) for sentence in summary.sentences)
    assert all(sentence.citations for sentence in summary.sentences)
