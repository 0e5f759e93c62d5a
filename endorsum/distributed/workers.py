"""How many model workers to start, and what each one gets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from endorsum.config import RuntimeSettings, Settings
from endorsum.errors import SettingError

Resources = Mapping[str, float]

# A decoding step is too small to keep more threads busy, so a larger machine gets more workers.
CPUS_PER_WORKER = 8
BYTES_PER_WORKER = 5 * 2**30


@dataclass(frozen=True)
class Workers:
    """`count` fit now. The pool grows to `most` as nodes join."""

    count: int
    most: int
    cpus: float
    gpus: float


def size_workers(nodes: Sequence[Resources], settings: RuntimeSettings, parts: int) -> Workers:
    """By default one worker per GPU. Without GPUs, as many as the cores and the memory allow."""
    unit = "GPU" if uses_gpus(nodes, settings) else "CPU"
    usable = [node for node in nodes if node.get(unit)] or [{"CPU": 1, unit: 1}]  # the least that a new node has
    total, most = sum(node[unit] for node in usable), min(settings.workers or parts, parts)

    def count_on(node: Resources) -> int:
        cpus = max(1, int(node.get("CPU", 1)))
        fitting = (
            node[unit] if unit == "GPU" else min(cpus // CPUS_PER_WORKER, node.get("memory", 0) // BYTES_PER_WORKER)
        )
        share = min(math.ceil(most * node[unit] / total), max(cpus, node[unit]))
        return int(share if settings.workers else max(1, min(share, fitting)))

    shares = [node.get("CPU", 0) // count_on(node) or node.get("CPU", 0) / count_on(node) for node in usable]
    if unit == "GPU":
        gpus = 1 / max(math.ceil(count_on(node) / node[unit]) for node in usable)
        return Workers(min(most, round(total / gpus)), most, min(shares), gpus)
    # Nodes of several sizes: the size of worker that puts the most cores to use, without crowding any memory.
    safe = [size for size in shares if all(node[unit] // size <= most_on(node, count_on(node)) for node in usable)]
    cpus = max(safe or [max(shares)], key=lambda size: (sum(node[unit] // size * size for node in usable), size))
    return Workers(min(most, int(sum(node[unit] // cpus for node in usable))), most, cpus, 0)


def size_trainers(nodes: Sequence[Resources], settings: Settings) -> Workers:
    """By default one for each GPU, and each with an example at least. Without GPUs, one."""
    has_gpus = uses_gpus(nodes, settings.runtime)
    gpus = int(sum(node.get("GPU", 0) for node in nodes)) if has_gpus else 0
    count = settings.trainer.workers or max(1, min(gpus, settings.training.batch))
    if has_gpus and count > gpus and not settings.runtime.wait_minutes:
        raise SettingError(f"{count} workers need as many GPUs, and there are {gpus}")
    fitting = size_workers(nodes, replace(settings.runtime, workers=None if has_gpus else count), count)
    cpus = fitting.cpus if has_gpus else fitting.cpus / math.ceil(count / fitting.count)
    return Workers(count, count, math.floor(cpus * 100) / 100, int(has_gpus))


def most_on(node: Resources, planned: int) -> float:
    return max(planned, node.get("memory", 0) // BYTES_PER_WORKER)


def uses_gpus(nodes: Sequence[Resources], settings: RuntimeSettings) -> bool:
    exist = any(node.get("GPU") for node in nodes)
    if settings.device == "cuda" and not exist and not settings.wait_minutes:
        raise SettingError(
            "runtime.device is cuda, but there is no GPU; if an autoscaler adds one, set runtime.wait_minutes"
        )
    return exist if settings.device == "auto" else settings.device == "cuda"
