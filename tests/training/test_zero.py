"""Real DeepSpeed on two workers, against one process."""

import os
import pickle
import sys

import pytest
import torch
from safetensors.torch import load_file

from tests import tiny
from tests.servers import finish, start
from tests.training.runs import prepare, run_alone

pytest.importorskip("deepspeed")

SETTINGS = {"training.dropout": 0, "training.learning_rate": 1e-3}
VARIANTS = {
    "whole": {},
    "resumed": {"trainer.accumulation": 3, "trainer.activation_checkpointing": True},
    "companions": {"training.parameters": "companions"},
    "bf16": {"training.precision": "bf16"},
}
CASES = [(stage, variant) for stage in (1, 2, 3) for variant in VARIANTS]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, tiny_bart):
    folder, runs = tmp_path_factory.mktemp("zero"), {}
    for stage, variant in CASES:
        settings = SETTINGS | VARIANTS[variant] | {"trainer.zero_stage": stage}
        runs[stage, variant] = prepare(folder / f"{stage}-{variant}", tiny_bart, settings)
        if variant == "resumed":
            assert run_alone(runs[stage, variant], killed_at=3).step == 2
    (folder / "runs").write_bytes(pickle.dumps(list(runs.values())))
    environment = os.environ | {"PYTHONPATH": str(tiny.ROOT), "OMP_NUM_THREADS": "1"}
    workers = [start([sys.executable, "-m", "tests.training.runs", rank, folder], environment) for rank in range(2)]
    results = [finish(worker, 200) for worker in workers]
    assert [status for status, _ in results] == [0, 0], results[0][1][-3000:]
    return runs


@pytest.mark.parametrize(("stage", "variant"), CASES)
def test_two_workers_match_one_process(runs, tiny_bart, tmp_path, stage, variant):
    run = runs[stage, variant]
    alone = run_alone(
        prepare(tmp_path, tiny_bart, SETTINGS | {"training.parameters": run.settings.training.parameters})
    )
    state, tolerance = run.folder.state(), 0.03 if variant == "bf16" else 1e-4
    assert state.finished
    assert state.losses == pytest.approx(alone.losses, rel=tolerance)
    assert dict(state.validations) == pytest.approx(dict(alone.validations), rel=tolerance)
    if variant != "bf16":
        ours, theirs = (load_file(folder / "model.safetensors") for folder in (run.folder.root, tmp_path))
        # A key's bias has no gradient but rounding, which Adam magnifies.
        for name in [name for name in ours if "k_proj.bias" not in name]:
            torch.testing.assert_close(ours[name], theirs[name], atol=3e-4, rtol=0, msg=name)
