import json
import random
from itertools import islice

import pytest
import torch
from safetensors.torch import load_file

from endorsum import Summarizer
from endorsum.bart.beams import Search
from endorsum.bart.decoder import Request
from endorsum.bart.hub import find_model
from endorsum.bart.model import Source
from endorsum.bart.search import generate
from endorsum.bart.weights import bart_tensors, load_bart
from endorsum.config import TrainingSettings
from endorsum.configs.trained import settings_with_model
from endorsum.errors import ModelError, OutputError
from endorsum.storage import locate
from endorsum.training import schedule
from endorsum.training.folder import ModelFolder, State
from endorsum.training.loss import Example
from tests import tiny
from tests.training.runs import prepare, run_alone


@pytest.mark.parametrize("killed_at", [1, 3, 6])
def test_a_killed_run_reaches_the_same_losses_and_weights(tiny_bart, tmp_path, killed_at):
    whole = run_alone(prepare(tmp_path / "whole", tiny_bart, {}))
    run = prepare(tmp_path / "killed", tiny_bart, {})
    assert not run_alone(run, killed_at).finished
    assert run_alone(run) == whole
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "killed")}) == 1
    assert len({path.stat().st_mode for path in run.folder.root.glob("*.*")}) == 1
    assert sorted(path.name for path in run.folder.work.iterdir()) == ["state.json", "tensorboard"]


def test_a_run_resumes_from_a_bucket(tiny_bart, tmp_path, bucket):
    run = prepare(locate(bucket), tiny_bart, {})
    run_alone(run, killed_at=5)
    assert run_alone(run) == run_alone(prepare(tmp_path, tiny_bart, {}))
    assert any(run.folder.work.glob("tensorboard/events.*").values())


def test_it_stops_early_and_keeps_the_best(tiny_bart, tmp_path):
    settings = {"training.steps": 200, "training.learning_rate": 0.03, "training.patience": 2}
    state = run_alone(prepare(tmp_path / "first", tiny_bart, settings))
    assert state.step == state.best[0] + 4 < 200
    kept = run_alone(prepare(tmp_path / "second", str(tmp_path / "first"), {"training.steps": 1}))
    assert kept.validations[0][1] == pytest.approx(state.best[1])


@pytest.mark.parametrize(("parameters", "prefix"), [("decoder", "model.decoder."), ("companions", "encoder_attn.out_")])
def test_the_rest_stays_as_it_was(tiny_bart, tmp_path, parameters, prefix):
    run_alone(prepare(tmp_path, tiny_bart, {"training.parameters": parameters}))
    (model := load_bart(find_model(tiny_bart))).separate_projections((0.8, 0.1, 0.1))
    before, after = bart_tensors(model), load_file(tmp_path / "model.safetensors")
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert changed
    assert all(prefix in name for name in changed)


@pytest.mark.parametrize(("lambdas", "learns"), [([0.8, 0.1, 0.1], True), ([1], False)])
def test_a_task_that_only_the_votes_can_solve(tmp_path, lambdas, learns):
    """To name the one token of six that is endorsed."""
    rng, rows = random.Random(0), []
    for _ in range(2100):
        tokens, place = [0, *rng.sample(range(4, 14), 6), 2], rng.randint(1, 6)
        votes = [2 * (at == place) for at in range(8)]
        rows.append({"tokens": tokens, "votes": votes, "target": [2, 0, tokens[place], 2]})
    base = tiny.save(tiny.random_bart(0, vocabulary=16, init_std=0.05), tmp_path / "base")
    settings = {"training.steps": 150, "training.validate_every": 150, "training.batch": 32, "training.dropout": 0}
    settings |= {"training.learning_rate": 0.005, "abstractor.lambdas": lambdas}
    run_alone(prepare(tmp_path, base, settings, (rows[100:], rows[:100])))
    requests = [Request(Source(row["tokens"], row["votes"], lambdas), 4, 4) for row in rows[:100]]
    outputs = generate(load_bart(find_model(str(tmp_path))), requests, Search(1, 0, 1))
    right = sum(output == row["target"] for output, row in zip(outputs, rows, strict=False))
    assert right > 90 if learns else right < 35


def test_inference_takes_its_settings_from_the_model(tiny_settings, tmp_path):
    trained = {"words": 25, "alignment.delta": 0.3, "abstractor.min_tokens": 5, "abstractor.max_tokens": 20}
    run_alone(prepare(tmp_path, tiny_settings["abstractor.model"], tiny_settings | trained))
    summarizer = Summarizer(settings={"check.model": None}, model=tmp_path)
    settings = summarizer.settings
    assert (settings.words, settings.alignment.delta, settings.abstractor.max_tokens) == (25, 0.3, 20)
    assert (settings.synopsis.model, settings.abstractor.model) == (tiny_settings["synopsis.model"], str(tmp_path))
    assert summarizer.summarize(tiny.EVENTS[0]).text
    other = settings_with_model("default", {"alignment.delta": 0.5}, words=80, model=tmp_path)
    assert (other.words, other.alignment.delta, other.abstractor.max_tokens) == (80, 0.5, None)

    heads_off = Summarizer(
        settings={"abstractor.lambdas": [1], "abstractor.precision": "fp32", "check.model": None}, model=tmp_path
    )
    model, tokens = heads_off.pipeline.models.abstractor.model, [0, 5, 6, 2]
    torch.testing.assert_close(*(model.logits([Source(tokens, [votes] * 4)], [[2, 0]]) for votes in (0, 2)))

    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"endorsum": {"format_version": 3}}))
    with pytest.raises(ModelError, match="a later Endorsum"):
        Summarizer(model=tmp_path)


def test_no_model_is_replaced_unasked(tiny_bart, tmp_path):
    with pytest.raises(OutputError, match="did not write"):
        ModelFolder(locate(tiny_bart)).check_ours()
    run_alone(run := prepare(tmp_path, tiny_bart, {}))
    with pytest.raises(OutputError, match="--overwrite"):
        run.folder.claim(State("1" * 16, 6), overwrite=False)
    assert run.folder.claim(State("0" * 16, 6), overwrite=False).finished


def test_a_run_stops_when_another_takes_over(tiny_bart, tmp_path):
    first, second = (prepare(tmp_path, tiny_bart, {}) for _ in range(2))
    with pytest.raises(OutputError, match="taken over"):
        run_alone(first)
    assert run_alone(second).finished


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_has_each_example_once_however_it_is_dealt(seed):
    rng = random.Random(seed)
    examples = [Example(Source([0] * rng.randint(2, 99)), [number, 2]) for number in range(rng.randint(1, 400))]
    settings, workers, passes = (
        TrainingSettings(batch=rng.randint(1, 9), epochs=1),
        rng.randint(1, 4),
        rng.randint(1, 3),
    )
    batches = islice(schedule.endless_batches(examples, settings), schedule.count_steps(len(examples), settings))
    dealt = [
        each for batch in batches for rank in range(workers) for each in schedule.deal(batch, rank, workers, passes)
    ]
    assert sorted(each.target[0] for some in dealt for each in some if each.counts) == list(range(len(examples)))


@pytest.mark.parametrize("steps", [1, 20, 5000])
def test_the_schedule_scales_with_the_run(steps):
    rates = [schedule.learning_rate(step, steps, TrainingSettings()) for step in range(1, steps + 1)]
    assert (max(rates), rates.index(max(rates)) + 1) == (3e-5, max(1, steps // 10))
    assert min(rates) > 0
