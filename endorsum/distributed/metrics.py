"""A job's progress and counts, as Ray metrics."""

import time
from collections.abc import Mapping

from ray.util.metrics import Gauge

from endorsum.distributed.progress import Progress


class Metered:
    """Passes progress on, and publishes it."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.stage, self.began, self.before, self.steps = progress, "", 0.0, 0, 0
        self.total = Gauge("endorsum_stage_steps", "Steps in a stage: events, for the models.", ("stage",))
        self.done = Gauge("endorsum_stage_done", "Steps of a stage that are done.", ("stage",))
        self.rate = Gauge("endorsum_stage_rate", "Steps a second since the stage began.", ("stage",))
        self.counts = Gauge("endorsum_records", "The counts of run.json, so far.", ("kind",))

    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None:
        self.progress.begin(stage, total, done)
        self.stage, self.began, self.before, self.steps = stage, time.perf_counter(), done, 0
        self.total.set(total or 0, {"stage": stage})
        self.done.set(done, {"stage": stage})

    def advance(self, steps: int, note: str = "") -> None:
        self.progress.advance(steps, note)
        self.steps += steps
        self.done.set(self.before + self.steps, {"stage": self.stage})
        self.rate.set(self.steps / (time.perf_counter() - self.began), {"stage": self.stage})

    def count(self, counts: Mapping[str, int]) -> None:
        for kind, count in counts.items():
            self.counts.set(count, {"kind": kind})
