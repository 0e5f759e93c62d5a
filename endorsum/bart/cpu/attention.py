"""Attention on a CPU, for a decoding step and for an encoder. `bart.cache.Kernels` describes the arguments.

A head's keys lie in panels of columns and its values in panels of channels, so both of its products are tiles.
"""

import numpy as np
import torch
from numba import prange
from torch import Tensor

from endorsum.bart.cpu.jit import array_of, kernel, routine
from endorsum.bart.cpu.rows import exponentiate
from endorsum.bart.cpu.tiles import HEIGHT, PANEL, WIDTH, float_tile, whole_tiles
from endorsum.bart.packing import Packing

GRAIN = WIDTH
EVERY_BEAM, EVERY_LEVEL = torch.zeros(0, 0, dtype=torch.int), torch.zeros(0, 0, dtype=torch.long)


def keys_and_values(pairs: Tensor) -> tuple[np.ndarray, np.ndarray]:
    _, slots, heads, columns, dim = pairs.shape
    keys, values = array_of(pairs)
    return keys.reshape(slots, heads, -1, dim, PANEL), values.reshape(slots, heads, -1, columns, PANEL)


def store(rows: Tensor, pairs: Tensor, slots: Tensor, columns: Tensor) -> None:
    store_kernel(rows.to(pairs.dtype).contiguous(), *keys_and_values(pairs), slots, columns)


def attend(
    queries: Tensor,
    pairs: Tensor,
    slots: Tensor,
    lengths: Tensor,
    heirs: Tensor | None = None,
    shown: Tensor | None = None,
    levels: int = 1,
) -> Tensor:
    mixed = torch.zeros(len(queries), levels, *queries.shape[1:], dtype=torch.float)
    masks = EVERY_BEAM if heirs is None else heirs, EVERY_LEVEL if shown is None else shown
    step_kernel(queries.float().contiguous(), *keys_and_values(pairs), slots, lengths, *masks, mixed)
    return mixed.flatten(1).to(queries.dtype)


def attend_within(qkv: Tensor, packing: Packing) -> Tensor:
    """As `bart.attention.attend_within`, without gradients."""
    mixed = qkv.new_empty(len(qkv), 1, *qkv.shape[2:])
    encoder_kernel(qkv.contiguous(), packing.bounds, mixed)
    return mixed.flatten(1)


@kernel
def store_kernel(
    rows: np.ndarray, keys: np.ndarray, values: np.ndarray, slots: np.ndarray, columns: np.ndarray
) -> None:
    for head in prange(rows.shape[2]):
        for row, slot in enumerate(slots):
            put(rows[row, 0, head], rows[row, 1, head], keys[slot, head], values[slot, head], columns[row])


@kernel
def step_kernel(
    queries: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
    lengths: np.ndarray,
    heirs: np.ndarray,
    shown: np.ndarray,
    mixed: np.ndarray,
) -> None:
    beams = len(queries) // len(slots)
    for task in prange(len(slots) * queries.shape[1]):  # head by head, so that threads share long and short slots
        head, place = divmod(np.int64(task), len(slots))
        slot, own = slots[place], slice(place * beams, (place + 1) * beams)
        if lengths[place]:
            seen = keys[slot, head], values[slot, head], lengths[place], heirs[place:][:1], shown[slot:][:1]
            attend_head(queries[own, head], mixed[own], head, seen)


@kernel
def encoder_kernel(qkv: np.ndarray, bounds: np.ndarray, mixed: np.ndarray) -> None:
    for task in prange((len(bounds) - 1) * qkv.shape[2]):
        head, place = divmod(np.int64(task), len(bounds) - 1)
        attend_sequence(qkv[bounds[place] : bounds[place + 1]], mixed[bounds[place] : bounds[place + 1]], head)


@routine
def attend_sequence(qkv: np.ndarray, mixed: np.ndarray, head: int) -> None:
    length, dim = len(qkv), qkv.shape[3]
    keys = np.zeros((whole_tiles(length) // PANEL, dim, PANEL), np.float32)
    values = np.zeros((whole_tiles(dim) // PANEL, length, PANEL), np.float32)
    for column in range(length):
        put(qkv[column, 1, head], qkv[column, 2, head], keys, values, column)
    seen = keys, values, length, np.empty((0, 0), np.int32), np.empty((0, 0), np.int64)
    attend_head(qkv[:, 0, head], mixed, head, seen)


@routine
def put(key: np.ndarray, value: np.ndarray, keys: np.ndarray, values: np.ndarray, column: int) -> None:
    at, width = np.uint64(column), np.uint64(PANEL)  # unsigned, so that no index is checked for being negative
    for channel in range(np.uint64(len(key))):
        keys[at // width, channel, at % width] = key[channel]
        values[channel // width, at, channel % width] = value[channel]


@routine
def attend_head(
    queries: np.ndarray, mixed: np.ndarray, head: int, seen: tuple[np.ndarray, np.ndarray, int, np.ndarray, np.ndarray]
) -> None:
    """queries [rows, dim] -> mixed [rows, levels, heads, dim]. Each mask has one row, or none if it hides nothing."""
    keys, values, length, heirs, shown = seen
    dim, keys = queries.shape[1], keys[: whole_tiles(length) // PANEL]
    scores, sums = np.empty((HEIGHT, whole_tiles(length)), np.float32), np.empty((HEIGHT, whole_tiles(dim)), np.float32)
    shares = np.empty(HEIGHT, np.float32)
    for first in range(0, len(queries), HEIGHT):
        some = queries[first : first + HEIGHT]
        weights = scores[: len(some), :length]
        for column in range(0, length, WIDTH):
            float_tile(some, keys, None, scores, 0, column)
        for row in range(len(some)):
            for column in range(length * len(heirs)):
                scores[row, column] = (
                    scores[row, column] if heirs[0, column] >> (first + row) & 1 else np.float32(-np.inf)
                )
            shares[row] = 1 / exponentiate(scores[row, :length], np.float32(dim**-0.5))
        for level in range(mixed.shape[1]):  # Eq. 9: one softmax, then each level's mask, without renormalising
            for row in range(len(some)):
                for column in range(length * len(shown)):
                    scores[row, column] *= level < shown[0, column]
            for channel in range(0, dim, WIDTH):
                float_tile(weights, values, None, sums, 0, channel)
            for row in range(len(some)):
                for channel in range(dim):
                    mixed[first + row, level, head, channel] = shares[row] * sums[row, channel]
