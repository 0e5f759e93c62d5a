"""Bootstrap intervals over events."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000


class Estimate(NamedTuple):
    """A mean and its 95% interval."""

    mean: float
    low: float
    high: float


def estimate(values: Sequence[float]) -> Estimate:
    """Seeded, so that the same scores give the same interval. For a paired interval, pass the differences."""
    generator, sample = np.random.default_rng(0), np.array(values)
    low, high = np.percentile([generator.choice(sample, len(sample)).mean() for _ in range(RESAMPLES)], [2.5, 97.5])
    return Estimate(float(sample.mean()), float(low), float(high))
