"""Compiling loops over tensors with Numba, to run on PyTorch's threads."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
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
    """A `prange` loop that takes tensors. fp16, which Numba lacks, arrives as int16."""
    compiled = numba.njit(parallel=True, **OPTIONS)(loop)

    def launch(*arguments: object) -> None:
        numba.set_num_threads(min(most_threads(), torch.get_num_threads()))
        compiled(*[array_of(each) if isinstance(each, Tensor) else each for each in arguments])

    return launch


def array_of(tensor: Tensor) -> np.ndarray:
    return (tensor.view(torch.int16) if tensor.dtype == torch.half else tensor).numpy()


@cache
def most_threads() -> int:
    threads, most = torch.get_num_threads(), numba.get_num_threads()
    torch.set_num_threads(threads)  # starting Numba's pool resets OpenMP's count, which is PyTorch's too
    return most
