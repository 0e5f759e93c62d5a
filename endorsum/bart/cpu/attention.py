"""A decoding step's attention on a CPU. `bart.cache.Kernels` describes the arguments."""

import numpy as np
import torch
from numba import prange
from torch import Tensor

from endorsum.bart.cpu.jit import array_of, kernel, routine, widen


def attend(
    queries: Tensor,
    pairs: Tensor,
    slots: Tensor,
    lengths: Tensor,
    heirs: Tensor | None = None,
    shown: Tensor | None = None,
    levels: int = 1,
) -> Tensor:
    rows, heads, dim = queries.shape
    places, longest = len(slots), max(lengths.tolist())
    kind = torch.promote_types(queries.dtype, torch.float32)
    scaled = (queries.to(kind) * dim**-0.5).contiguous().view(places, -1, heads, dim)
    scores = scaled.new_empty(places, heads, rows // places, longest)
    score_kernel(scaled, pairs[0], slots, lengths, EVERY_BEAM if heirs is None else heirs, scores)
    weights = scores.softmax(-1)
    if shown is not None:  # Eq. 9: one softmax, then each level's mask, without renormalising
        masks = torch.arange(levels)[:, None] < shown[slots, None, None, None, :longest]
        weights = (weights[:, :, :, None] * masks).flatten(2, 3)
    mixed = scaled.new_empty(places, weights.shape[2], heads, dim)
    mix_kernel(weights, pairs[1], slots, lengths, mixed)
    return mixed.view(rows, -1).to(queries.dtype)


def store(rows: Tensor, pairs: Tensor, slots: Tensor, columns: Tensor) -> None:
    array_of(pairs)[:, slots.numpy(), :, columns.numpy()] = array_of(rows.to(pairs.dtype))


EVERY_BEAM = torch.zeros(0, 0, dtype=torch.int)


@kernel
def score_kernel(
    queries: np.ndarray, keys: np.ndarray, slots: np.ndarray, lengths: np.ndarray, heirs: np.ndarray, scores: np.ndarray
) -> None:
    places, heads = scores.shape[:2]
    for task in prange(places * heads):  # head by head, so that threads get equal shares of long and short slots
        head, place = divmod(np.int64(task), places)
        score(queries[place], head, keys[slots[place], head, : lengths[place]], heirs[place:][:1], scores[place, head])


@routine
def score(queries: np.ndarray, head: int, keys: np.ndarray, heirs: np.ndarray, scores: np.ndarray) -> None:
    """queries [beams, heads, dim], keys [columns, dim], heirs [1 or none, columns] -> scores [beams, columns]."""
    beams, _, dim = queries.shape
    zero, fours = scores.dtype.type(0), beams // 4 * 4
    scores[:] = -np.inf
    for column in range(len(keys)):
        if len(heirs) and not heirs[0, column]:  # most columns are of beams that died out
            continue
        for beam in range(0, fours, 4):  # four at once, so that a key is loaded and widened once
            a = b = c = d = zero
            for channel in range(dim):
                key = widen(keys[column, channel])
                a += key * queries[beam, head, channel]
                b += key * queries[beam + 1, head, channel]
                c += key * queries[beam + 2, head, channel]
                d += key * queries[beam + 3, head, channel]
            scores[beam, column], scores[beam + 1, column] = a, b
            scores[beam + 2, column], scores[beam + 3, column] = c, d
        for beam in range(fours, beams):
            a = zero
            for channel in range(dim):
                a += widen(keys[column, channel]) * queries[beam, head, channel]
            scores[beam, column] = a
        for beam in range(beams if len(heirs) else 0):
            if not heirs[0, column] >> beam & 1:
                scores[beam, column] = -np.inf


@kernel
def mix_kernel(
    weights: np.ndarray, values: np.ndarray, slots: np.ndarray, lengths: np.ndarray, mixed: np.ndarray
) -> None:
    places, heads = weights.shape[:2]
    for task in prange(places * heads):
        head, place = divmod(np.int64(task), places)
        mixed[place, :, head] = mix(weights[place, head], values[slots[place], head, : lengths[place]])


@routine
def mix(weights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """weights [rows, columns] @ values [columns, dim]."""
    columns, dim = values.shape
    sums, fours = np.zeros((len(weights), dim), weights.dtype), columns // 4 * 4
    for at in range(0, fours, 4):  # four at once, so that a sum is loaded and stored once
        for row in range(len(weights)):
            a, b, c, d = weights[row, at], weights[row, at + 1], weights[row, at + 2], weights[row, at + 3]
            for channel in range(dim):
                sums[row, channel] += (
                    a * widen(values[at, channel])
                    + b * widen(values[at + 1, channel])
                    + c * widen(values[at + 2, channel])
                    + d * widen(values[at + 3, channel])
                )
    for at in range(fours, columns):
        for row in range(len(weights)):
            for channel in range(dim):
                sums[row, channel] += weights[row, at] * widen(values[at, channel])
    return sums
