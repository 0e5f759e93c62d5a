"""Compiling loops over tensors with Numba, to run on PyTorch's threads."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba.extending import intrinsic
from torch import Tensor

# Free to reorder sums, but infinities keep their meaning.
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "nogil": True,
    "cache": True,
}
routine = numba.njit(**OPTIONS)


def kernel(loop: Callable[..., None]) -> Callable[..., None]:
    """A `prange` loop that takes tensors. bf16, which Numba lacks, arrives as int16 for `widen`."""
    compiled = numba.njit(parallel=True, **OPTIONS)(loop)

    def launch(*tensors: Tensor) -> None:
        numba.set_num_threads(min(most_threads(), torch.get_num_threads()))
        compiled(*map(array_of, tensors))

    return launch


def array_of(tensor: Tensor) -> np.ndarray:
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


@cache
def most_threads() -> int:
    threads, most = torch.get_num_threads(), numba.get_num_threads()
    torch.set_num_threads(threads)  # starting Numba's pool resets OpenMP's count, which is PyTorch's too
    return most


def kernels_may_overlap() -> bool:
    """Without OpenMP or TBB, Numba aborts when two threads launch kernels at once."""
    most_threads()
    return numba.threading_layer() != "workqueue"


@intrinsic
def widen(_: Any, kind: Any) -> Any:
    """bf16's bits as the fp32 whose upper half they are. Any float stays as it is."""
    if kind != numba.int16:
        return kind(kind), lambda context, builder, signature, values: values[0]

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word = ir.IntType(32)
        return builder.bitcast(builder.shl(builder.zext(values[0], word), word(16)), ir.FloatType())

    return numba.float32(kind), build
