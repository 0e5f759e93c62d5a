"""MODEL_DIR: the finished model, and under `training/` what a run needs to resume. It does not import torch."""

import json
import re
import uuid
from dataclasses import asdict, dataclass, field, replace

from endorsum import storage
from endorsum.bart.hub import FILES, MODEL_FORMAT
from endorsum.errors import OutputError
from endorsum.storage import Location

# A checkpoint is the trained weights and Adam's two moments, whole, so any number of workers can resume from it.
WEIGHTS, *MOMENTS = KINDS = ("weights", "exp_avg", "exp_avg_sq")
CHECKPOINT_FILE = re.compile(rf"\.[0-9a-f]{{32}}|[0-9a-f]{{16}}-\d+-(?:{'|'.join(KINDS)})\.safetensors")


@dataclass
class State:
    """The schedule and the place in the data follow from `step`. `validations` has a step and its loss."""

    fingerprint: str
    steps: int
    step: int = 0
    losses: list[float] = field(default_factory=list)
    validations: list[tuple[int, float]] = field(default_factory=list)
    finished: bool = False
    format_version: int = MODEL_FORMAT
    owner: str = field(default="", compare=False)  # the run that began or resumed last; any other one stops

    @property
    def best(self) -> tuple[int, float]:
        """The untrained model does not compete."""
        return min(self.validations[1:], key=lambda validation: validation[1])

    def has_ended(self, patience: int) -> bool:
        if not self.step:
            return False
        return self.step >= self.steps or sum(step > self.best[0] for step, _ in self.validations) >= patience


@dataclass(frozen=True)
class ModelFolder:
    root: Location

    @property
    def work(self) -> Location:
        return self.root / "training"

    @property
    def rejected(self) -> Location:
        return self.work / "rejected.jsonl"

    @property
    def endorsed(self) -> Location:
        """Where the events, synopses and votes are kept, unless `--examples` names another place."""
        return self.work / "examples"

    @property
    def examples(self) -> Location:
        return self.work / "examples.parquet"

    def remove_articles(self, keeps_endorsed: bool) -> None:
        """Once the model is finished, so that the folder can be shared."""
        state = self.state()
        if state and state.finished:
            self.examples.unlink(missing_ok=True)
            if not keeps_endorsed:
                storage.remove_tree(self.endorsed)

    def checkpoint(self, fingerprint: str, step: int, kind: str) -> Location:
        return self.work / f"{fingerprint}-{step}-{kind}.safetensors"

    def state(self) -> State | None:
        if not (path := self.work / "state.json").exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > MODEL_FORMAT:
                raise OutputError(f"{self.root} was written by a later Endorsum, in format {stored['format_version']}")
            return State(**stored)
        except (ValueError, TypeError, KeyError):
            raise OutputError(f"{path} was not written by Endorsum; choose another folder") from None

    def check_ours(self) -> None:
        if not self.state() and (present := [name for name in FILES if (self.root / name).exists()]):
            raise OutputError(
                f"{self.root} holds a {present[0]} that `endorsum train` did not write; choose another folder"
            )

    def claim(self, fresh: State, overwrite: bool) -> State:
        """An earlier model stays until the new one is ready."""
        state = self.state()
        if state and state.fingerprint == fresh.fingerprint and not state.finished:
            fresh = state
        elif state and not overwrite:
            if state.fingerprint == fresh.fingerprint and all((self.root / name).exists() for name in FILES):
                return state
            raise OutputError(
                f"{self.root} holds an earlier run, on other examples or settings; "
                "choose another folder, or pass --overwrite to replace it"
            )
        self.write(fresh := replace(fresh, owner=uuid.uuid4().hex))
        return fresh

    def state_of(self, owner: str) -> State:
        if not (state := self.state()) or state.owner != owner:
            raise OutputError(f"{self.root} was emptied, or taken over by another run, while this one was training")
        return state

    def commit(self, state: State) -> None:
        """After its checkpoint is whole. Then only that one and the best weights are needed."""
        self.state_of(state.owner)
        self.write(state)
        wanted = [(state.best[0], WEIGHTS), *((state.step, kind) for kind in KINDS)] * (not state.finished)
        kept = {self.checkpoint(state.fingerprint, *each).name for each in wanted}
        for name in storage.matching(self.work, "*") | storage.matching(self.work, ".*"):
            if CHECKPOINT_FILE.fullmatch(name) and name not in kept:
                (self.work / name).unlink(missing_ok=True)

    def write(self, state: State) -> None:
        storage.publish(self.work / "state.json", json.dumps(asdict(state)).encode())
