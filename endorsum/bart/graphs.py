"""Capturing work as a CUDA graph, which replays hundreds of kernels in one call from the host."""

from collections.abc import Callable
from functools import cache

import torch


class Recorder:
    """All graphs share one pool of memory, which is safe while they replay one at a time and return nothing."""

    def __init__(self) -> None:
        self.stream = torch.cuda.Stream()
        self.latest: torch.cuda.CUDAGraph | None = None  # keeps the pool alive

    def run_and_record(self, work: Callable[[], None]) -> Callable[[], None]:
        """Do `work` once, which also compiles its kernels, and return a way to do it again."""
        # Not `torch.cuda.graph`, which waits for the GPU and then gives up all cached memory.
        graph = torch.cuda.CUDAGraph()
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            work()
            graph.capture_begin(self.latest.pool() if self.latest else None, capture_error_mode="thread_local")
            try:
                work()
            finally:
                graph.capture_end()
        torch.cuda.current_stream().wait_stream(self.stream)
        self.latest = graph
        return graph.replay


@cache
def recorder(device: torch.device) -> Recorder:
    return Recorder()
