"""Running one measurement in a process of its own."""

import multiprocessing
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import psutil


@dataclass(frozen=True)
class Usage:
    """Memory is the peak over all processes, in GB. PSS counts a shared page once, RSS once per process.

    `pss` has a peak for each quarter of the run.
    """

    seconds: float
    pss: list[float]
    rss: float


def isolated(function: Callable[..., Any], *arguments: Any) -> Any:
    """So that no engine inherits another's threads or memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def watched(command: list[str]) -> Usage:
    start, pss, rss = time.perf_counter(), [], 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.NoSuchProcess):
            memory = [each.memory_full_info() for each in [process, *process.children(recursive=True)]]
            pss.append(sum(each.pss for each in memory) / 1e9)
            rss = max(rss, sum(each.rss for each in memory))
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(timeout=2):
                raise subprocess.CalledProcessError(status, command)
            return Usage(
                time.perf_counter() - start, [max(quarter, default=0) for quarter in np.array_split(pss, 4)], rss / 1e9
            )
