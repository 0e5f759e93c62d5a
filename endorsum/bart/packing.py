"""Sequences laid end to end, and getting their numbers to a device."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


def to_device(values: ArrayLike, device: torch.device) -> Tensor:
    """Through pinned memory, because any other copy to a GPU waits for all the work queued there."""
    tensor = torch.from_numpy(np.asarray(values))
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def end_to_end(sequences: Iterable[Iterable[int]]) -> np.ndarray:
    return np.fromiter(chain.from_iterable(sequences), np.int64)


def ranges(starts: ArrayLike, lengths: ArrayLike) -> np.ndarray:
    """range(start, start + length) for each pair, end to end."""
    counts = np.asarray(lengths, np.int64)
    return np.arange(counts.sum()) + np.repeat(np.asarray(starts) - counts.cumsum() + counts, counts)


class Packing:
    """Sequences end to end on a device. `bounds` holds where each starts, and where the last one ends."""

    def __init__(self, sequences: Sequence[Sequence[int]], device: torch.device) -> None:
        self.lengths = [len(sequence) for sequence in sequences]
        self.longest = max(self.lengths)
        self.tokens = to_device(end_to_end(sequences), device)
        self.positions = to_device(ranges(0, self.lengths), device)
        self.bounds = to_device(np.cumsum([0, *self.lengths], dtype=np.int32), device)
