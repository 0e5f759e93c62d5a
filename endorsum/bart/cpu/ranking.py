"""Log-softmax, blocking and top-k in one kernel, while a row of logits is in the cache."""

import numpy as np
import torch
from numba import prange
from torch import Tensor

from endorsum.bart.beams import NO_TOKEN
from endorsum.bart.cpu.jit import kernel, routine
from endorsum.bart.cpu.rows import highest, log_sum_exp

# Few stretches hold one of the best tokens, and the others are passed over whole.
STRETCH = 256


def best_tokens(logits: Tensor, forbidden: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """As `bart.beams.best_tokens`. It may overwrite `logits`."""
    scores, tokens = torch.full((len(logits), count), -torch.inf), torch.zeros(len(logits), count, dtype=torch.long)
    rank_kernel(logits.float(), forbidden.contiguous(), scores, tokens)
    return scores, tokens


@kernel
def rank_kernel(logits: np.ndarray, forbidden: np.ndarray, scores: np.ndarray, tokens: np.ndarray) -> None:
    for row in prange(len(logits)):
        rank(np.ascontiguousarray(logits[row]), forbidden[row], scores[row], tokens[row])


@routine
def rank(logits: np.ndarray, forbidden: np.ndarray, scores: np.ndarray, tokens: np.ndarray) -> None:
    whole = log_sum_exp(logits)
    for token in forbidden:
        if token != NO_TOKEN:
            logits[token] = -np.inf
    for first in range(0, len(logits), STRETCH):
        stretch = logits[first : first + STRETCH]
        for place in range(len(stretch) if highest(stretch) > scores[-1] else 0):
            insert(stretch[place], first + place, scores, tokens)
    for place in range(len(scores)):
        scores[place] -= whole


@routine
def insert(score: np.float32, token: int, scores: np.ndarray, tokens: np.ndarray) -> None:
    """Into a list that is sorted from the highest down, and keeps its length."""
    for place in range(len(scores) if score > scores[-1] else 0):
        if score > scores[place]:
            scores[place], tokens[place], score, token = score, token, scores[place], tokens[place]
