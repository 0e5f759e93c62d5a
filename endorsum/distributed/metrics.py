"""A job's progress and counts, as Ray metrics."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ray.util.metrics import Gauge

from endorsum.distributed.progress import Progress

GAUGES = {
    "stage_steps": ("stage", "Steps in a stage: events, for the models."),
    "stage_done": ("stage", "Steps of a stage that are done."),
    "stage_rate": ("stage", "Steps a second since the stage began."),
    "records": ("kind", "The counts of run.json, so far."),
}
REFRESH_SECONDS = 5


class Metered:
    """Passes progress on, and keeps each gauge's values by label."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.stage, self.began, self.steps = progress, "", 0.0, 0
        self.values: dict[tuple[str, str], float] = {}

    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None:
        self.progress.begin(stage, total, done)
        self.stage, self.began, self.steps = stage, time.perf_counter(), 0
        self.values |= {("stage_steps", stage): total or 0, ("stage_done", stage): done}

    def advance(self, steps: int, note: str = "") -> None:
        self.progress.advance(steps, note)
        self.steps += steps
        self.values["stage_done", self.stage] += steps
        self.values["stage_rate", self.stage] = self.steps / (time.perf_counter() - self.began)

    def count(self, counts: Mapping[str, int]) -> None:
        self.values |= {("records", kind): count for kind, count in counts.items()}


@contextmanager
def metered(progress: Progress) -> Iterator[Metered]:
    """Ray forgets a value that is not set again, so a thread keeps setting them."""
    meter, ended = Metered(progress), threading.Event()
    gauges = {name: Gauge(f"endorsum_{name}", about, (label,)) for name, (label, about) in GAUGES.items()}

    def refresh() -> None:
        is_last = False
        while not is_last:
            is_last = ended.wait(REFRESH_SECONDS)
            for (name, label), value in meter.values.copy().items():
                gauges[name].set(value, {GAUGES[name][0]: label})

    (thread := threading.Thread(target=refresh, daemon=True)).start()
    try:
        yield meter
    finally:
        ended.set()
        thread.join()
