"""Log-softmax, blocking and top-k in one kernel, so that no score is written for the rest of the vocabulary."""

import torch
import triton
import triton.language as tl
from torch import Tensor

LANES = 2048


@triton.jit(do_not_specialize=["bans"])
def rank_kernel(
    logits: tl.tensor,
    forbidden: tl.tensor,
    scores: tl.tensor,
    tokens: tl.tensor,
    bans: tl.tensor,
    VOCABULARY: tl.constexpr,
    COUNT: tl.constexpr,
    LANES: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """One row, folded into lanes. A token that is taken costs a second look at its own lane only."""
    row, lane = tl.program_id(0).to(tl.int64), tl.arange(0, LANES)
    logits += row * VOCABULARY
    peaks, totals = tl.full([LANES], -1e30, tl.float32), tl.zeros([LANES], tl.float32)
    for start in range(0, VOCABULARY, LANES):
        values = tl.load(logits + start + lane, start + lane < VOCABULARY, -float("inf")).to(tl.float32)
        higher = tl.maximum(peaks, values)
        peaks, totals = higher, totals * tl.exp(peaks - higher) + tl.exp(values - higher)
    peak = tl.max(peaks)
    log_total = peak + tl.log(tl.sum(totals * tl.exp(peaks - peak)))

    tl.debug_barrier()
    for start in range(0, bans, LANES):
        banned = tl.load(forbidden + row * bans + start + lane, start + lane < bans, -1)
        tl.store(logits + banned, -float("inf"), banned >= 0)
    tl.debug_barrier()
    peaks = tl.full([LANES], -float("inf"), tl.float32)
    for start in range(0, VOCABULARY, LANES):
        values = tl.load(logits + start + lane, start + lane < VOCABULARY, -float("inf")).to(tl.float32)
        peaks = tl.maximum(peaks, values)

    for rank in range(COUNT):
        best_lane = tl.argmax(peaks, 0)
        members = best_lane + tl.arange(0, DEPTH) * LANES
        rivals = tl.load(logits + members, members < VOCABULARY, -float("inf"), volatile=True).to(tl.float32)
        best, depth = tl.max(rivals, 0, return_indices=True)
        token = tl.minimum(best_lane + depth * LANES, VOCABULARY - 1)  # in range even if a logit is NaN
        tl.store(scores + row * COUNT + rank, best - log_total)
        tl.store(tokens + row * COUNT + rank, token)
        peaks = tl.where(lane == best_lane, tl.max(tl.where(members == token, -float("inf"), rivals)), peaks)
        tl.debug_barrier()
        tl.store(logits + token, -float("inf"))
        tl.debug_barrier()


def best_tokens(logits: Tensor, forbidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `beams.best_tokens`, but it overwrites `logits`."""
    rows, vocabulary = logits.shape
    scores, tokens = logits.new_empty(rows, count, dtype=torch.float), forbidden.new_empty(rows, count)
    lanes = min(LANES, triton.next_power_of_2(vocabulary) // 2)
    depth = triton.next_power_of_2(triton.cdiv(vocabulary, lanes))
    rank_kernel[(rows,)](logits, forbidden, scores, tokens, forbidden.shape[1], vocabulary, count, lanes, depth)
    return scores, tokens
