"""Running a plain stage over items with Ray Data's `map_batches`."""

import logging
import os
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Dataset

from endorsum.distributed import nodes
from endorsum.distributed.workers import Workers
from endorsum.errors import ClusterError, EndorsumError

Item = TypeVar("Item")
Result = TypeVar("Result")
Stage = Callable[[Item], Iterable[Result]]

MOST_BLOCKS = 512
# Ray's default is to retry a crash without end. A model worker needs four tries to single out a deadly event.
TASK_RETRIES, WORKER_RETRIES = 5, 64


def run_tasks(stage: Stage[Item, Result], items: Sequence[Item]) -> Iterator[Result]:
    """Run `stage` on CPU tasks, and yield its results as they come, in any order.

    Ray drops as many results of a second try as the first one gave, so every try must yield the same.
    """
    placement: dict[str, Any] = {}
    if spared := nodes.spared(nodes.alive()):
        selector = {"ray.io/node-id": f"!in({','.join(spared)})"}
        placement = {"label_selector": selector, "fallback_strategy": [{"label_selector": {}}]}
    mapped = dataset(items, MOST_BLOCKS).map_batches(
        partial(apply, stage=stage), batch_format="pyarrow", max_retries=TASK_RETRIES, **placement
    )
    return results(mapped, nodes.Watch({"CPU": 1}))


def run_workers(
    build: Callable[[str], Stage[Item, Result]], items: Sequence[Item], workers: Workers
) -> Iterator[Result]:
    """The same on a pool of actors, each of which builds its stage once, given its own name."""
    mapped = dataset(items, len(items)).map_batches(
        Actor,
        fn_constructor_args=[build],
        batch_size=1,
        batch_format="pyarrow",
        # One item at a time, so that no worker sits on a queue while another is idle.
        compute=ActorPoolStrategy(initial_size=workers.count, max_size=workers.most, max_tasks_in_flight_per_actor=1),
        num_cpus=workers.cpus,
        num_gpus=workers.gpus,
        max_task_retries=WORKER_RETRIES,
    )
    return results(mapped, nodes.Watch({"GPU": workers.gpus, "CPU": workers.cpus}))


class Begun:
    """Tells the driver that a worker has found room, long before its first result."""


class Actor:
    def __init__(self, build: Callable[[str], Stage[Any, Any]]) -> None:
        context = ray.get_runtime_context()
        gpus = "".join(f" GPU {number}" for number in context.get_accelerator_ids()["GPU"])
        self.stage = build(f"node {context.get_node_id()[:8]}{gpus} process {os.getpid()}")

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        yield table_of([Begun()])
        yield from apply(batch, self.stage)


def dataset(items: Sequence[object], most_blocks: int) -> Dataset:
    context = DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # pass each result on at once: results are the run's progress
    context.execution_no_progress_timeout_s = -1  # one large event may take longer than any fixed limit
    context.actor_init_retry_on_errors = True  # a node may be lost while its worker starts
    context.raise_original_map_exception = True
    context.autoscaling_config.actor_pool_util_upscaling_threshold = 1  # the default needs a queue at each actor
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # nothing else bounds the retries yet
    blocks = min(len(items), most_blocks)
    # Not `from_arrow`, which runs a task for each block, and waits for room with no one watching.
    return ray.data.from_blocks([table_of(items[first::blocks]) for first in range(blocks)])


def apply(batch: pa.Table, stage: Stage[Any, Any]) -> Iterator[pa.Table]:
    for item in values_of(batch):
        for result in stage(item):
            yield table_of([result])


def results(rows: Dataset, watch: nodes.Watch) -> Iterator[Any]:
    try:
        with watch.kept():
            for batch in rows.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                watch.has_begun = True
                yield from (value for value in values_of(batch) if not isinstance(value, Begun))
    except ray.exceptions.RayTaskError as error:
        raise error.cause if isinstance(error.cause, EndorsumError) else error from None  # without Ray's traceback
    except ray.exceptions.RayError as error:
        raise ClusterError(
            f"workers keep dying, perhaps for lack of memory. The same command resumes the run.\n{error}"
        ) from error


def table_of(values: Iterable[object]) -> pa.Table:
    return pa.table({"value": [pickle.dumps(value) for value in values]})


def values_of(batch: pa.Table) -> list[Any]:
    return [pickle.loads(value) for value in batch["value"].to_pylist()] if batch.num_rows else []
