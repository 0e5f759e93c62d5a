"""Eq. 13: the maximum-sum run of each sentence."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from endorsum.bart.packing import to_device

# The most numbers in a table of scores: enough to fill the device, and a bound on the memory.
CELLS_AT_ONCE = {"cpu": 2**20, "cuda": 2**25}


def best_runs(scores: Tensor, lengths: Sequence[int], delta: float, min_tokens: int) -> np.ndarray:
    """Per sentence and synopsis, the run with the highest sum of score minus δ.

    scores is [tokens, synopses], with sentences of `lengths` end to end. Each run that gains and is long
    enough comes back as a row of synopsis, first token and token after the last, sentence by sentence.
    Of equal runs, the earliest and shortest wins.
    """
    # In whole millionths, so that sums are exact and hard alignment's many ties break alike on any device.
    gains = pad(((scores.float() - delta) * 1e6).round().long(), (0, 0, 0, 1))  # a last row of zeros pads
    places = torch.arange(max([1, *lengths]), device=scores.device)
    bounds = to_device(np.cumsum([0, *lengths]), scores.device)[:, None]
    sentences = max(1, CELLS_AT_ONCE[scores.device.type] // (len(places) * scores.shape[1]))
    runs = []
    for firsts, afters in zip(bounds[:-1].split(sentences), bounds[1:].split(sentences), strict=True):
        rows = torch.where(firsts + places < afters, firsts + places, len(scores))
        sums = pad(gains[rows].cumsum(1), (0, 0, 1, 0))  # [sentences, tokens + 1, synopses]
        lowest, lowest_at = sums.cummin(1)
        best, ends = (sums - lowest).max(1)
        starts = lowest_at.gather(1, ends[:, None])[:, 0]
        kept = ((best > 0) & (ends - starts >= min_tokens)).nonzero(as_tuple=True)
        runs.append(torch.stack([kept[1], (firsts + starts)[kept], (firsts + ends)[kept]], 1))
    return torch.cat(runs).cpu().numpy()
