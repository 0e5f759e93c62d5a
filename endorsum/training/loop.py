"""What each training worker runs. It knows nothing of Ray or DeepSpeed."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice

import torch

from endorsum.bart.hub import find_model
from endorsum.bart.model import Bart
from endorsum.config import Settings
from endorsum.errors import ModelError
from endorsum.storage import Location
from endorsum.text import digest
from endorsum.training import schedule
from endorsum.training.board import Board
from endorsum.training.checkpoints import load_weights, restore_checkpoint, save_checkpoint, save_model
from endorsum.training.examples import read_examples
from endorsum.training.folder import WEIGHTS, ModelFolder, State
from endorsum.training.loss import Example, target_tokens
from endorsum.training.optimizers import Optimizer, trainable_model

Report = Callable[[int, dict[str, float]], None]


@dataclass(frozen=True)
class Run:
    """`owner` has claimed `folder`."""

    folder: ModelFolder
    owner: str
    examples: Location
    base: str
    settings: Settings

    def __call__(self, optimize: Callable[[Bart], Optimizer], is_first: bool, report: Report) -> None:
        """Goes on from the last checkpoint, if there is one."""
        state = self.folder.state_of(self.owner)
        if not state.has_ended(self.settings.training.patience):
            with ExitStack() as stack:
                logs = self.folder.work / "tensorboard"
                board = stack.enter_context(Board(logs, state.step and state.step + 1)) if is_first else None
                self.train(optimize(self.model_at(state, state.step)), state, board, report)
        if is_first and not state.finished:
            self.folder.state_of(self.owner)
            save_model(self.model_at(state, state.best[0]), find_model(self.base), self.settings, self.folder.root)
            self.folder.commit(replace(state, finished=True))

    def model_at(self, state: State, step: int) -> Bart:
        model = trainable_model(find_model(self.base), self.settings)
        if step:
            load_weights(model, self.folder.checkpoint(state.fingerprint, step, WEIGHTS))
        return model

    def train(self, optimizer: Optimizer, state: State, board: Board | None, report: Report) -> None:
        settings, (training, validation) = self.settings.training, read_examples(self.examples)

        def log(values: dict[str, float]) -> None:
            if not all(map(math.isfinite, values.values())):
                raise ModelError(f"training diverged at step {state.step}; lower training.learning_rate")
            if board:
                board.log(state.step, values)
                report(state.step, values)

        def validate() -> None:
            state.validations.append((state.step, loss := self.validation_loss(optimizer, validation)))
            log({"validation_loss": loss})

        if state.step:
            restore_checkpoint(optimizer, self.folder, state)
        else:
            validate()
        for batch in islice(schedule.endless_batches(training, settings), state.step, None):
            state.step, started = state.step + 1, time.perf_counter()
            torch.manual_seed(int(digest(settings.seed, state.step, optimizer.rank), 16))  # no state to save
            rate = schedule.learning_rate(state.step, state.steps, settings)
            state.losses.append(optimizer.step(self.passes(optimizer, batch), 1 / target_tokens(batch), rate))
            tokens = target_tokens(batch) + sum(len(example.source.tokens) for example in batch)
            speed = tokens / (time.perf_counter() - started)
            log({"loss": state.losses[-1], "learning_rate": rate, "tokens_per_second": speed})
            if schedule.validates_after(state.step, state.steps, settings):
                validate()
                if board:
                    board.save()
                save_checkpoint(optimizer, self.folder, state, has_ended := state.has_ended(settings.patience))
                if has_ended:
                    return

    def passes(self, optimizer: Optimizer, batch: Sequence[Example]) -> list[Sequence[Example]]:
        return schedule.deal(batch, optimizer.rank, optimizer.workers, self.settings.trainer.accumulation)

    @torch.no_grad()
    def validation_loss(self, optimizer: Optimizer, examples: Sequence[Example]) -> float:
        """The mean over tokens, without dropout or smoothing."""
        batches = schedule.by_length(examples, self.settings.training.batch)
        optimizer.model.eval()
        loss = optimizer.loss(
            [each for batch in batches for each in self.passes(optimizer, batch)], 1 / target_tokens(examples)
        )
        optimizer.model.train()
        return loss
