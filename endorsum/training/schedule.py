"""Which examples and which learning rate a step has. Both follow from its number, whatever the number of workers."""

import math
import random
from collections.abc import Iterator, Sequence
from itertools import count

from endorsum.bart.model import Source
from endorsum.config import TrainingSettings
from endorsum.training.loss import Example

# Sorting within this many batches evens out lengths, and leaves the order random enough.
BATCHES_SORTED_TOGETHER = 32
VALIDATIONS, MOST_STEPS_UNSAVED = 8, 1000
WEIGHTS_RATE = 3e-5
ADAPTER_RATE = 1e-3
NOTHING = Example(Source([0, 0]), [0, 0], counts=False)


def count_steps(examples: int, settings: TrainingSettings) -> int:
    return settings.steps or math.ceil(settings.epochs * math.ceil(examples / settings.batch))


def validates_after(step: int, steps: int, settings: TrainingSettings) -> bool:
    every = settings.validate_every or min(math.ceil(steps / VALIDATIONS), MOST_STEPS_UNSAVED)
    return step % every == 0 or step == steps


def learning_rate(step: int, steps: int, settings: TrainingSettings) -> float:
    """Up in a line, then down in one. Steps count from 1."""
    warm = max(1, round(settings.warmup_share * steps))
    usual = ADAPTER_RATE if settings.parameters == "adapter" else WEIGHTS_RATE
    peak = usual if settings.learning_rate is None else settings.learning_rate
    return peak * min(step / warm, (steps + 1 - step) / (steps + 1 - warm))


def by_length(examples: Sequence[Example], size: int) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda example: len(example.source.tokens))
    return [ordered[first : first + size] for first in range(0, len(ordered), size)]


def endless_batches(examples: Sequence[Example], settings: TrainingSettings) -> Iterator[list[Example]]:
    pool = BATCHES_SORTED_TOGETHER * settings.batch
    for epoch in count():
        rng = random.Random(f"{settings.seed} {epoch}")
        shuffled = rng.sample(examples, len(examples))
        pools = (shuffled[first : first + pool] for first in range(0, len(shuffled), pool))
        batches = [batch for each in pools for batch in by_length(each, settings.batch)]
        yield from rng.sample(batches, len(batches))


def deal(batch: Sequence[Example], rank: int, workers: int, passes: int) -> list[Sequence[Example]]:
    """A worker's share, in passes. All make as many, if need be on nothing, or they would wait for one another."""
    return [batch[rank + workers * turn :: workers * passes] or [NOTHING] for turn in range(passes)]
