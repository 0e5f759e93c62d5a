"""Setting up a process that does nothing but run the models."""

import gc

import torch

# The stages make millions of small objects and next to no cycles, so looking for those is mostly wasted.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


def dedicate_process(threads: int, gpu_share: float) -> None:
    torch.set_num_threads(threads)
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    if gpu_share and torch.cuda.is_available():
        torch.cuda.set_per_process_memory_fraction(gpu_share)
