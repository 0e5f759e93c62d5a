"""How a job tells of its progress."""

from collections.abc import Iterable
from typing import Protocol


class Progress(Protocol):
    def begin(self, stage: str, total: int | None = None, done: int = 0) -> None: ...

    def advance(self, steps: int, note: str = "") -> None: ...


def follow(steps: Iterable[int], progress: Progress) -> None:
    for step in steps:
        progress.advance(step)
