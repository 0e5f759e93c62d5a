"""Attention over packed sequences, and the companion heads of Eq. 9 to 11."""

from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention


def packed_attention(qkv: Tensor, lengths: Sequence[int], causal: bool = False) -> Tensor:
    """Self-attention within sequences laid end to end: [tokens, 3, heads, dim] -> [tokens, width].

    Neighbours of equal length share a call, so nothing is ever padded.
    """
    runs = [(len(list(run)), length) for length, run in groupby(lengths)]
    mixed = []
    for run, block in zip(runs, qkv.split([count * length for count, length in runs]), strict=True):
        queries, keys, values = block.unflatten(0, run).permute(2, 0, 3, 1, 4)
        mixed.append(merge_heads(scaled_dot_product_attention(queries, keys, values, is_causal=causal)))
    return torch.cat(mixed)


def merge_heads(heads: Tensor) -> Tensor:
    """[sequences, heads, queries, dim] -> [sequences * queries, heads * dim]."""
    return heads.transpose(1, 2).flatten(2).flatten(0, 1)


def level_masks(votes: Tensor, levels: int) -> Tensor:
    """Eq. 10: level τ shows the tokens with τ votes or more. [tokens] -> [levels, tokens]."""
    return votes >= torch.arange(levels, device=votes.device)[:, None]


def cross_attention(
    queries: Tensor, keys: Tensor, values: Tensor, padding: Tensor | None, masks: Tensor | None
) -> Tensor:
    """Eq. 9: one softmax, then each level's mask, without renormalising.

    queries [sources, heads, rows, dim]; keys and values [sources, heads, tokens, dim];
    padding [sources, 1, 1, tokens], added to the scores; masks [sources, levels, tokens].
    Returns [sources * rows, levels * width], the levels side by side, so that Eq. 11 is one product.
    """
    if masks is None:
        return merge_heads(scaled_dot_product_attention(queries, keys, values, padding))
    scores = queries @ keys.mT * queries.shape[-1] ** -0.5
    weights = (scores if padding is None else scores + padding).softmax(-1)
    masked = weights[:, :, None] * masks[:, None, :, None]  # [sources, heads, levels, rows, tokens]
    heads = (masked.flatten(2, 3) @ values).unflatten(2, masked.shape[2:4])
    return heads.permute(0, 3, 2, 1, 4).flatten(2).flatten(0, 1)
