"""Setting up a process that does nothing but run the models."""

import gc
import os
import traceback

import torch

# The stages make millions of small objects and next to no cycles, so looking for those is mostly wasted.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def dedicate_process(threads: int, gpu_share: float) -> None:
    torch.set_num_threads(threads)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if gpu_share and torch.cuda.is_available():
        torch.cuda.set_per_process_memory_fraction(gpu_share)


def end_if_device_failed(error: Exception) -> None:
    """After a CUDA error every later kernel fails too, so only a new process can tell which event is at fault."""
    if isinstance(error, RuntimeError) and "CUDA" in str(error) and not isinstance(error, torch.OutOfMemoryError):
        traceback.print_exception(error)
        os._exit(1)
