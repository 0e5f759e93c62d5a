import json
import shutil
from dataclasses import replace

import pytest
import torch

from endorsum import Summarizer
from endorsum.bart.hub import SHIPPED_FOLDER, find_model
from endorsum.bart.model import Source
from endorsum.bart.weights import load_bart
from endorsum.config import Settings
from endorsum.configs import load_settings
from endorsum.errors import ModelError
from endorsum.storage import locate
from endorsum.training.optimizers import trainable_model
from tests import tiny
from tests.training.runs import prepare, run_alone

ADAPTER = {"training.parameters": "adapter", "training.dropout": 0, "abstractor.precision": "fp32"}
SOURCE = Source([0, 5, 6, 7, 2], [0, 2, 0, 1, 0])


def logits(model):
    return model.logits([SOURCE], [[2, 0, 9]]).detach()


def test_a_merged_adapter_is_the_model_that_was_trained(tiny_bart, tmp_path):
    state = run_alone(run := prepare(tmp_path / "first", tiny_bart, ADAPTER))
    files = find_model(str(tmp_path / "first"))
    merged = load_bart(files)
    apart = trainable_model(files, run.settings)
    untrained = trainable_model(find_model(tiny_bart), run.settings)
    torch.testing.assert_close(logits(merged), logits(apart), atol=1e-3, rtol=1e-3)
    assert not torch.allclose(logits(merged), logits(untrained), atol=1e-2)
    assert merged.projections == 3
    assert apart.layers[0].cross_out.widen.weight.any()

    further = run_alone(prepare(tmp_path / "second", files.name, ADAPTER))
    assert further.validations[0][1] == pytest.approx(state.best[1], abs=1e-3)
    assert find_model(str(tmp_path / "second")).base == find_model(tiny_bart)


def test_a_killed_run_reaches_the_same_adapter(tiny_bart, tmp_path):
    whole = run_alone(prepare(tmp_path / "whole", tiny_bart, ADAPTER))
    run_alone(run := prepare(tmp_path / "killed", tiny_bart, ADAPTER), killed_at=3)
    assert run_alone(run) == whole


def test_an_adapter_summarizes_from_a_bucket(tiny_settings, bucket):
    run_alone(prepare(locate(bucket), tiny_settings["abstractor.model"], tiny_settings | ADAPTER))
    assert Summarizer(settings=tiny_settings, model=bucket).summarize(tiny.EVENTS[0]).text


def test_an_adapter_refuses_a_base_that_has_changed(tiny_bart, tmp_path):
    base = shutil.copytree(tiny_bart, tmp_path / "base")
    run_alone(prepare(tmp_path / "adapter", str(base), ADAPTER))
    tiny.save(tiny.random_bart(1), base)
    with pytest.raises(ModelError, match="has changed since it was trained"):
        load_bart(find_model(str(tmp_path / "adapter")))


def test_the_shipped_adapter_is_small_and_reads_what_default_gives_it():
    assert sum(path.stat().st_size for path in SHIPPED_FOLDER.iterdir()) < 10**7
    trained = load_settings(overrides=json.loads((SHIPPED_FOLDER / "config.json").read_text())["endorsum"]["settings"])
    default = Settings()
    assert replace(trained, synopsis=default.synopsis, abstractor=default.abstractor) == default
    assert trained.abstractor.lambdas == default.abstractor.lambdas
