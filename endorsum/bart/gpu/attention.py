"""A decoding step's attention on a GPU. `bart.cache.Kernels` describes the arguments."""

import triton
import triton.language as tl
from torch import Tensor

GRAIN = 1
# Tokens a block, warps and pipeline stages.
TUNING = {"BLOCK": 64, "num_warps": 2, "num_stages": 3}


@triton.jit(do_not_specialize=["room", "bits_stride"])
def attend_kernel(
    queries: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    mixed: tl.tensor,
    slots: tl.tensor,
    lengths: tl.tensor,
    bits: tl.tensor,
    room: tl.tensor,
    bits_stride: tl.tensor,
    QUERY_STRIDE: tl.constexpr,
    HEADS: tl.constexpr,
    DIM: tl.constexpr,
    BEAMS: tl.constexpr,
    LEVELS: tl.constexpr,
    ANCESTRY: tl.constexpr,
    ROWS: tl.constexpr,
    CHANNELS: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    """One slot and head. Its rows are the beams, once for each level."""
    place, head = tl.program_id(0) // HEADS, tl.program_id(0) % HEADS
    slot, length = tl.load(slots + place), tl.load(lengths + place).to(tl.int32)
    row, channel = tl.arange(0, ROWS)[:, None], tl.arange(0, CHANNELS)[None, :]
    beam, level = row % BEAMS, row // BEAMS
    real = (level < LEVELS) & (channel < DIM)
    query = tl.load(queries + (place * BEAMS + beam) * QUERY_STRIDE + head * DIM + channel, real, 0.0)
    first = (slot * HEADS + head) * room * DIM

    peak, total = tl.full([ROWS], -1e30, tl.float32), tl.zeros([ROWS], tl.float32)
    sums = tl.zeros([ROWS, CHANNELS], tl.float32)
    for start in range(0, length, BLOCK):
        column = start + tl.arange(0, BLOCK)
        needed = column < length
        seen = needed[None, :]
        if ANCESTRY:
            heirs = tl.load(bits + place * bits_stride + column, needed, 0)
            needed = heirs != 0  # most columns are of beams that died out
            seen = (heirs[None, :] >> beam) & 1 == 1
        cells, inside = first + column[:, None] * DIM + channel, needed[:, None] & (channel < DIM)
        scores = tl.dot(query, tl.trans(tl.load(keys + cells, inside, 0.0)), input_precision="ieee") * DIM**-0.5
        scores = tl.where(seen, scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights, decay = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        peak, total = higher, total * decay + tl.sum(weights, 1)
        if LEVELS > 1:  # Eq. 9: masked after the softmax's sum, so nothing is renormalised
            weights = tl.where(level < tl.load(bits + slot * bits_stride + column, needed, 0)[None, :], weights, 0.0)
        value = tl.load(values + cells, inside, 0.0)
        sums = sums * decay[:, None] + tl.dot(weights.to(value.dtype), value, input_precision="ieee")

    cells = (((place * BEAMS + beam) * LEVELS + level) * HEADS + head) * DIM + channel
    tl.store(mixed + cells, sums / tl.maximum(total, 1e-30)[:, None], real)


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
    beams, mixed = rows // len(slots), queries.new_empty(rows, levels * heads * dim)
    bits = next(each for each in (heirs, shown, lengths) if each is not None)
    attend_kernel[(len(slots) * heads,)](
        queries, pairs[0], pairs[1], mixed, slots, lengths, bits, pairs.shape[3], bits.stride(0),
        queries.stride(0), heads, dim, beams, levels, heirs is not None, tile(beams * levels), tile(dim), **TUNING,
    )  # fmt: skip
    return mixed


def tile(size: int) -> int:
    """The least size that Triton's matrix product takes."""
    return max(16, triton.next_power_of_2(size))


@triton.jit(do_not_specialize=["room"])
def store_kernel(
    rows: tl.tensor,
    keys: tl.tensor,
    values: tl.tensor,
    slots: tl.tensor,
    columns: tl.tensor,
    room: tl.tensor,
    ROW_STRIDE: tl.constexpr,
    HEADS: tl.constexpr,
    DIM: tl.constexpr,
    BLOCK: tl.constexpr,
) -> None:
    row, at = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK)
    cells = ((tl.load(slots + row) * HEADS + at // DIM) * room + tl.load(columns + row)) * DIM + at % DIM
    inside = at < HEADS * DIM
    tl.store(keys + cells, tl.load(rows + row * ROW_STRIDE + at, inside), inside)
    tl.store(values + cells, tl.load(rows + row * ROW_STRIDE + HEADS * DIM + at, inside), inside)


def store(rows: Tensor, pairs: Tensor, slots: Tensor, columns: Tensor) -> None:
    count, _, heads, dim = rows.shape
    sizes = rows.stride(0), heads, dim, triton.next_power_of_2(heads * dim)
    store_kernel[(count,)](rows, pairs[0], pairs[1], slots, columns, pairs.shape[3], *sizes)
