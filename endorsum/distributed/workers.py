"""How many model workers to start, and what each one gets."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from endorsum.config import RuntimeSettings
from endorsum.errors import SettingError

# A decoding step is too small to keep more threads busy, so a larger machine gets more workers.
CPUS_PER_WORKER = 8
BYTES_PER_WORKER = 5 * 2**30


@dataclass(frozen=True)
class Workers:
    count: int
    cpus: float
    gpus: float


def size_workers(resources: Mapping[str, float], settings: RuntimeSettings, parts: int) -> Workers:
    """By default one worker per GPU. Without GPUs, as many as the cores and the memory allow."""
    cpus = max(1, int(resources.get("CPU", 1)))
    gpus = 0 if settings.device == "cpu" else int(resources.get("GPU", 0))
    if settings.device == "cuda" and not gpus:
        raise SettingError("runtime.device is cuda, but there is no GPU")
    fitting = gpus or max(1, min(cpus // CPUS_PER_WORKER, int(resources.get("memory", 0) // BYTES_PER_WORKER)))
    count = min(settings.workers or fitting, max(gpus, cpus), parts)
    return Workers(count, cpus // count or cpus / count, 1 / math.ceil(count / gpus) if gpus else 0)
