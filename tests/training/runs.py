"""Training runs without Ray. As a script, one of two workers that go through every ZeRO stage."""

import pickle
import random
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import torch

from endorsum import storage
from endorsum.configs import load_settings
from endorsum.training.examples import as_parquet
from endorsum.training.folder import ModelFolder, State
from endorsum.training.loop import Run
from endorsum.training.optimizers import LoneOptimizer

CPU = torch.device("cpu")


class Killed(BaseException):
    pass


def random_rows(count, seed=0):
    rng = random.Random(seed)

    def tokens():
        return [0, *rng.choices(range(4, 100), k=rng.randint(1, 30)), 2]

    sources = [tokens() for _ in range(count)]
    return [{"tokens": each, "votes": rng.choices(range(3), k=len(each)), "target": [2, *tokens()]} for each in sources]


def prepare(folder, base, settings, rows=None):
    """Nine examples in batches of four leave a last batch of one, which two workers cannot share."""
    settings = load_settings(overrides={"training.steps": 6, "training.validate_every": 2} | settings)
    storage.publish(folder / "examples", as_parquet(*rows or (random_rows(9), random_rows(3, seed=1))))
    state = ModelFolder(folder).claim(State("0" * 16, settings.training.steps), overwrite=False)
    return Run(ModelFolder(folder), state.owner, folder / "examples", base, settings)


def run_alone(run, killed_at=None):
    def report(step, _):
        if step == killed_at:
            raise Killed

    with suppress(Killed):
        run(partial(LoneOptimizer, settings=run.settings, device=CPU), True, report)
    return run.folder.state()


def main(rank, folder):
    from endorsum.distributed.trainer import meet
    from endorsum.distributed.zero import ZeroOptimizer

    meet("gloo", f"file://{folder}/meeting", rank, 2)
    for run in pickle.loads(Path(folder, "runs").read_bytes()):
        optimize = partial(ZeroOptimizer, settings=run.settings, device=CPU, stage=run.settings.trainer.zero_stage)
        run(optimize, rank == 0, lambda *_: None)
        torch.distributed.barrier()


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
