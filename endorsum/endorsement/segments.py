"""Eq. 13: the maximum-sum run of each sentence."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.nn.utils.rnn import pad_sequence

# Sentences are padded to the longest among them, so this bounds the memory.
SENTENCES_AT_ONCE = 128


def best_runs(scores: Tensor, lengths: Sequence[int], delta: float, min_tokens: int) -> list[list[int]]:
    """Per sentence and synopsis, the run with the highest sum of score minus δ.

    scores is [tokens, synopses], with sentences of `lengths` end to end. Each run that gains and is long
    enough comes back as [synopsis, first token, token after the last]. Of equal runs, the earliest and
    shortest wins.
    """
    # In whole millionths, so that sums are exact and hard alignment's many ties break alike on any device.
    sentences = ((scores.float() - delta) * 1e6).round().long().split(list(lengths))
    firsts = torch.tensor([0, *lengths], device=scores.device).cumsum(0)
    runs = []
    for at in range(0, len(lengths), SENTENCES_AT_ONCE):
        gains = pad_sequence(list(sentences[at : at + SENTENCES_AT_ONCE]), batch_first=True)
        sums = pad(gains.cumsum(1), (0, 0, 1, 0))  # [sentences, tokens + 1, synopses]
        lowest, lowest_at = sums.cummin(1)
        best, ends = (sums - lowest).max(1)
        starts = lowest_at.gather(1, ends[:, None])[:, 0]
        sentence, synopsis = kept = ((best > 0) & (ends - starts >= min_tokens)).nonzero(as_tuple=True)
        first = firsts[at + sentence]
        runs += torch.stack([synopsis, first + starts[kept], first + ends[kept]], 1).tolist()
    return runs
