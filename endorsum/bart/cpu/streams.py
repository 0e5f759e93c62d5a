"""Running searches side by side on a CPU.

A decoding step alternates large products with small operations and with attention, which waits on memory.
Two searches, each on half of the threads, fill one another's gaps.
"""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

import torch

from endorsum.bart.cpu.jit import kernels_may_overlap

# With fewer rows, a step waits on the weights, and a second stream would only read them twice.
ROWS_FOR_A_STREAM = 16


def count_streams(rows: int) -> int:
    return 2 if rows >= 2 * ROWS_FOR_A_STREAM and torch.get_num_threads() > 1 and kernels_may_overlap() else 1


def run_streams(streams: Sequence[Iterator[None]]) -> None:
    """Exhaust every stream. An error or Ctrl-C stops the others at their next step."""
    if len(streams) == 1:
        deque(streams[0], maxlen=0)
        return
    stop, threads, running = threading.Event(), torch.get_num_threads(), list(streams)

    def run(stream: Iterator[None]) -> None:
        while not stop.is_set():
            share = threads // len(running)  # the last stream left gets all of them
            if torch.get_num_threads() != share:
                torch.set_num_threads(share)
            if next(stream, stop) is stop:
                break
        running.remove(stream)

    try:
        with ThreadPoolExecutor() as pool:
            try:
                for future in wait([pool.submit(run, stream) for stream in streams], return_when=FIRST_EXCEPTION).done:
                    future.result()
            finally:
                stop.set()
    finally:
        torch.set_num_threads(threads)
