"""Attention over packed sequences, and the companion heads' masks."""

from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from endorsum.bart.packing import Packing


def packed_attention(
    queries: Tensor, keys: Tensor, values: Tensor, asking: Packing, asked: Packing, causal: bool = False
) -> Tensor:
    """Each sequence of `asking` attends to its own of `asked`: [tokens, heads, dim] -> [tokens, heads * dim].

    Nothing is ever padded. Without FlashAttention, neighbours of equal lengths share a call.
    """
    if has_flash_attention(queries):
        from torch.nn.attention.varlen import varlen_attn  # a slow import, which a CPU never needs

        bounds = asking.bounds, asked.bounds, asking.longest, asked.longest
        mixed = varlen_attn(queries, keys, values, *bounds, window_size=(-1, 0 if causal else -1))
        assert isinstance(mixed, Tensor)
        return mixed.flatten(1)
    runs = [(len(list(run)), *both) for both, run in groupby(zip(asking.lengths, asked.lengths, strict=True))]

    def blocks(rows: Tensor, side: int) -> list[Tensor]:
        parts = zip(runs, rows.split([run[0] * run[side] for run in runs]), strict=True)
        return [part.unflatten(0, (run[0], run[side])).transpose(1, 2) for run, part in parts]

    calls = zip(blocks(queries, 1), blocks(keys, 2), blocks(values, 2), strict=True)
    return torch.cat([merge_heads(plain_attention(*call, causal)) for call in calls])


def plain_attention(queries: Tensor, keys: Tensor, values: Tensor, causal: bool) -> Tensor:
    if queries.is_cpu and queries.requires_grad and torch.is_autocast_enabled("cpu"):
        with torch.autocast("cpu", enabled=False):  # a CPU's backward pass takes twice as long in bf16
            return plain_attention(queries.float(), keys.float(), values.float(), causal)
    return scaled_dot_product_attention(queries, keys, values, is_causal=causal)


def attend_within(qkv: Tensor, packing: Packing) -> Tensor:
    """Each sequence attends to itself: [tokens, 3, heads, dim] -> [tokens, heads * dim]."""
    queries, keys, values = qkv.unbind(1)
    return packed_attention(queries, keys, values, packing, packing)


def companion_attention(
    queries: Tensor, keys: Tensor, values: Tensor, asking: Packing, asked: Packing, masks: Tensor
) -> Tensor:
    """Eq. 9: one softmax, then each of masks [levels, source tokens]. -> [tokens, levels * heads * dim]."""
    if has_flash_attention(queries):
        # It never shows its weights, but a mask on them is a mask on the values: each level is one more set of heads.
        queries, keys = (rows.repeat(1, len(masks), 1) for rows in (queries, keys))
        return packed_attention(
            queries, keys, (values[:, None] * masks.T[..., None, None]).flatten(1, 2), asking, asked
        )
    sources = (rows.split(asked.lengths) for rows in (keys, values, masks.T))
    mixed = []
    for own_queries, own_keys, own_values, own_masks in zip(queries.split(asking.lengths), *sources, strict=True):
        weights = torch.einsum("thd,shd->hts", own_queries * queries.shape[2] ** -0.5, own_keys).softmax(2)
        mixed.append(torch.einsum("htls,shd->tlhd", weights[:, :, None] * own_masks.T, own_values).flatten(1))
    return torch.cat(mixed)


def has_flash_attention(queries: Tensor) -> bool:
    fits = queries.is_cuda and queries.element_size() == 2 and queries.shape[-1] % 8 == 0
    return fits and torch.cuda.get_device_capability(queries.device) >= (8, 0)


def merge_heads(heads: Tensor) -> Tensor:
    """[sequences, heads, queries, dim] -> [sequences * queries, heads * dim]."""
    return heads.transpose(1, 2).flatten(2).flatten(0, 1)


def level_masks(votes: np.ndarray, levels: int) -> np.ndarray:
    """Eq. 10: level τ shows the tokens with τ votes or more. [tokens] -> [levels, tokens]."""
    return votes >= np.arange(levels)[:, None]
