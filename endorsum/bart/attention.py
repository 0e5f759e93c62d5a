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
    return torch.cat([merge_heads(scaled_dot_product_attention(*call, is_causal=causal)) for call in calls])


def attend_within(qkv: Tensor, packing: Packing) -> Tensor:
    """Each sequence attends to itself: [tokens, 3, heads, dim] -> [tokens, heads * dim]."""
    queries, keys, values = qkv.unbind(1)
    return packed_attention(queries, keys, values, packing, packing)


def has_flash_attention(queries: Tensor) -> bool:
    fits = queries.is_cuda and queries.element_size() == 2 and queries.shape[-1] % 8 == 0
    return fits and torch.cuda.get_device_capability(queries.device) >= (8, 0)


def merge_heads(heads: Tensor) -> Tensor:
    """[sequences, heads, queries, dim] -> [sequences * queries, heads * dim]."""
    return heads.transpose(1, 2).flatten(2).flatten(0, 1)


def level_masks(votes: np.ndarray, levels: int) -> np.ndarray:
    """Eq. 10: level τ shows the tokens with τ votes or more. [tokens] -> [levels, tokens]."""
    return votes >= np.arange(levels)[:, None]
