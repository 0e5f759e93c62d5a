import json

import pytest
from bert_score.utils import bert_cos_score_idf
from transformers import AutoModel, AutoTokenizer

from endorsum.cli import main
from endorsum.configs import load_settings
from endorsum.evaluation.bertscore import bert_score
from endorsum.evaluation.intervals import estimate
from endorsum.output.store import Store
from endorsum.output.tables import summary_row
from endorsum.records import Sentence, Summary
from endorsum.summary.models import load_aligner

REFERENCES = [{"id": 7, "summary": "A ferry sank."}, {"id": "007", "references": ["The bridge fell.", "It fell down."]}]
SUMMARIES = [{"event_id": "007", "summary": "The bridge fell."}, {"event_id": "7", "summary": "A ferry sank."}]


@pytest.fixture
def evaluate(tmp_path, capsys):
    def save(name, rows):
        lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
        (tmp_path / name).write_text("\n".join(lines))
        return str(tmp_path / name)

    def evaluate(summaries=SUMMARIES, references=REFERENCES, *options, against=None):
        source = summaries if isinstance(summaries, str) else save("summaries.jsonl", summaries)
        compared = ["--against", save("other.jsonl", against)] if against else []
        status = main(["evaluate", source, "--references", save("events.jsonl", references), *options, *compared])
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in options else printed.out

    return evaluate


def test_scores_come_with_intervals_and_a_signature(evaluate):
    result = evaluate(SUMMARIES, REFERENCES, "--json", "--recall", "--words", "9")
    assert (result["rouge2"], result["intervals"]["rouge2"], result["events"]) == (75, [50, 100], 2)
    assert {"rouge1", "rougeSU4", "rougeL"} < set(result)
    assert result["signature"].startswith("rouge:recall|words:9|stemming:yes")
    assert "ROUGE-2    75.00 (50.00 to 100.00)" in evaluate()


def test_differences_are_paired(evaluate):
    assert evaluate(SUMMARIES, REFERENCES, "--json", against=SUMMARIES)["difference"]["intervals"]["rouge2"] == [0, 0]
    assert "difference +75.00" in evaluate(against=[row | {"summary": ""} for row in SUMMARIES])


def test_an_output_scores_as_its_summaries_do(evaluate, tmp_path):
    store = Store(tmp_path / "out", "a" * 16)
    store.claim(overwrite=False)
    rows = [
        Summary(row["event_id"], None, [Sentence(row["summary"], "article", ())], None, 1, [], [], "")
        for row in SUMMARIES
    ]
    store.write_results(0, list(map(summary_row, rows)), [])
    assert evaluate(str(store.root)) == evaluate()


@pytest.mark.parametrize(
    ("summaries", "references", "message"),
    [
        (SUMMARIES[:1], REFERENCES, "no summary for 1 of the 2 events, the first being '7'"),
        ([*SUMMARIES, SUMMARIES[0]], REFERENCES, "line 3: an earlier line has the event id '007'"),
        ([*SUMMARIES, "{"], REFERENCES, "summaries.jsonl, line 3: not one JSON object"),
        ([{"event_id": "7", "summary": None}], REFERENCES, "line 1: no summary field"),
        ([{"event_id": "7", "summary": ["a"]}], REFERENCES, "summary must be text, not a list"),
        ([{"summary": "a"}], REFERENCES, "no event_id field"),
        ([{"event_id": "7", "summary": "a" * 20_001}], REFERENCES, "over 20,000 characters"),
        (SUMMARIES, [{"id": 7}], "events.jsonl, line 1: no references"),
        (SUMMARIES, [{"id": 7, "references": [" "]}], "a reference is empty"),
        (SUMMARIES, [], "holds no events"),
    ],
)
def test_a_fault_is_an_error_and_never_a_smaller_average(evaluate, summaries, references, message):
    assert message in evaluate(summaries, references)


def test_the_interval_has_the_width_that_theory_gives():
    mean, low, high = estimate([0, 1] * 200)
    assert (mean, high - low) == pytest.approx((0.5, 2 * 1.96 * 0.5 / 20), rel=0.1)


def test_bertscore_equals_the_librarys_against_the_closest_reference(tiny_aligner):
    summary, references = "The ferry struck a reef. Nine were hurt.", ["A ferry hit a reef.", "The council voted."]
    aligner = load_aligner(load_settings("paper", {"alignment.model": tiny_aligner, "alignment.layer": None}))
    tokenizer = AutoTokenizer.from_pretrained(tiny_aligner, add_prefix_space=True, model_max_length=128)
    weights = dict.fromkeys(range(len(tokenizer)), 1.0) | {tokenizer.cls_token_id: 0, tokenizer.sep_token_id: 0}
    model = AutoModel.from_pretrained(tiny_aligner)
    expected = bert_cos_score_idf(model, references, [summary] * 2, tokenizer, weights, device="cpu")[:, 2].max()
    assert bert_score(aligner, summary, references, baseline=0) == pytest.approx(100 * expected.item(), abs=0.1)
    assert bert_score(aligner, "", references) == 0
