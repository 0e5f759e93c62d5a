"""Running a plain stage over items with Ray Data's `map_batches`."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Dataset

from endorsum.distributed.workers import Workers
from endorsum.errors import EndorsumError

Item = TypeVar("Item")
Result = TypeVar("Result")
Stage = Callable[[Item], Iterable[Result]]

MOST_BLOCKS = 512
# Ray's default is to retry a crash without end. A task gets these tries more; a model worker ends the run.
RETRIES = 2


def run_tasks(stage: Stage[Item, Result], items: Sequence[Item]) -> Iterator[Result]:
    """Run `stage` on CPU tasks, and yield its results as they come, in any order."""
    rows = dataset(items, MOST_BLOCKS)
    return results(rows.map_batches(partial(apply, stage=stage), batch_format="pyarrow", max_retries=RETRIES))


def run_workers(build: Callable[[], Stage[Item, Result]], items: Sequence[Item], workers: Workers) -> Iterator[Result]:
    """The same on a pool of actors, each of which builds its stage once."""
    mapped = dataset(items, len(items)).map_batches(
        Actor,
        fn_constructor_args=[build],
        batch_format="pyarrow",
        # One item at a time, so that no worker sits on a queue while another is idle.
        compute=ActorPoolStrategy(size=workers.count, max_tasks_in_flight_per_actor=1),
        num_cpus=workers.cpus,
        num_gpus=workers.gpus,
        max_restarts=0,
    )
    return results(mapped)


class Actor:
    def __init__(self, build: Callable[[], Stage[Any, Any]]) -> None:
        self.build = build
        self.stage: Stage[Any, Any] | None = None

    def __call__(self, batch: pa.Table) -> Iterator[pa.Table]:
        return apply(batch, self.built)

    def built(self, item: object) -> Iterable[Any]:
        # On first use, so that a model that does not load is reported as any other error is.
        self.stage = self.stage or self.build()
        return self.stage(item)


def dataset(items: Sequence[object], most_blocks: int) -> Dataset:
    context = DataContext.get_current()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_max_block_size = 1  # pass each result on at once: results are the run's progress
    context.execution_no_progress_timeout_s = -1  # one large event may take longer than any fixed limit
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")  # nothing else bounds the retries yet
    blocks = min(len(items), most_blocks)
    return ray.data.from_arrow([table_of(items[first::blocks]) for first in range(blocks)])


def apply(batch: pa.Table, stage: Stage[Any, Any]) -> Iterator[pa.Table]:
    try:
        for item in values_of(batch):
            for result in stage(item):
                yield table_of([result])
    except EndorsumError as error:  # sent as a value, because Ray would bury its message in a traceback
        yield table_of([error])


def results(rows: Dataset) -> Iterator[Any]:
    try:
        for batch in rows.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
            for result in values_of(batch):
                if isinstance(result, EndorsumError):
                    raise result
                yield result
    except (ray.exceptions.RayActorError, ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError) as error:
        raise EndorsumError(
            f"a worker died, perhaps for lack of memory. Finished parts are kept; the same command resumes.\n{error}"
        ) from error


def table_of(values: Iterable[object]) -> pa.Table:
    return pa.table({"value": [pickle.dumps(value) for value in values]})


def values_of(batch: pa.Table) -> list[Any]:
    return [pickle.loads(value) for value in batch["value"].to_pylist()] if batch.num_rows else []
