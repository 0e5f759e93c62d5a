import pytest
import torch
from transformers import AutoModelForSequenceClassification

from endorsum.configs import load_settings
from endorsum.errors import ModelError
from endorsum.summary.check import Inference, Verdict
from endorsum.summary.models import load_check
from endorsum.summary.questions import Judge
from tests import tiny


def check_of(folder):
    return load_check(
        load_settings(overrides={"check.model": folder, "check.precision": "fp32", "runtime.device": "cpu"})
    )


def test_verdicts_equal_transformers_whatever_the_order_of_labels(tiny_check):
    check = check_of(tiny_check)
    oracle = AutoModelForSequenceClassification.from_pretrained(tiny_check)
    inferences = [
        Inference(text[:size], text[size : 2 * size]) for text, size in zip(tiny.TEXTS, (20, 60, 90), strict=False)
    ]
    for inference, verdict in zip(inferences, check(inferences), strict=True):
        tokens = check.tokenizer.backend.encode(*inference).ids
        expected = oracle(torch.tensor([tokens])).logits.softmax(1)[0, 1:]
        assert list(verdict) == pytest.approx(expected.tolist(), abs=1e-4)


def test_a_premise_too_long_for_the_model_gives_way(tiny_check):
    check = check_of(tiny_check)
    one, other = check([Inference(tiny.TEXTS[0], "It sank."), Inference(tiny.TEXTS[0], "It floated.")])
    assert one != other


def test_a_classifier_of_something_else_is_refused(tmp_path):
    with pytest.raises(ModelError, match="no labels for entailment and contradiction"):
        check_of(tiny.save(tiny.random_check(["sad", "glad"]), tmp_path))


def test_events_share_batches_and_no_question_is_put_twice():
    batches = []

    def check(inferences):
        batches.append([each.hypothesis for each in inferences])
        return [Verdict(len(each.hypothesis), 0) for each in inferences]

    def task(*texts):
        lengths = []
        for text in texts:
            lengths.append((yield Inference("", text)).entails)
        return lengths

    assert Judge(check, None).finish([task("a", "bb"), task(), task("ccc", "a", "dddd")]) == [[1, 2], [], [3, 1, 4]]
    assert batches == [["a", "ccc"], ["bb", "dddd"]]
