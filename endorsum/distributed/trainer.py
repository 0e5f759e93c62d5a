"""Running the training loop on Ray Train."""

import logging
import math
import os
import socket
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import ray.train
import torch
from ray.train import FailureConfig, RunConfig, ScalingConfig
from ray.train.backend import Backend
from ray.train.torch import TorchConfig, TorchTrainer, get_device
from ray.util.queue import Queue

from endorsum.bart.cpu.memory import KEEP_FREED_MEMORY
from endorsum.bart.model import Bart
from endorsum.config import Settings
from endorsum.distributed import nodes
from endorsum.distributed.session import cluster_address
from endorsum.distributed.workers import size_trainers
from endorsum.distributed.zero import ZeroOptimizer
from endorsum.errors import ClusterError, EndorsumError
from endorsum.training.loop import Report, Run
from endorsum.training.optimizers import LoneOptimizer, Optimizer

RESTARTS, DEFAULT_ZERO_STAGE = 5, 2


def fit(run: Run, report: Report) -> None:
    workers = size_trainers([*nodes.alive().values()], run.settings)
    resources = {"CPU": workers.cpus, "GPU": workers.gpus}
    watch, errors = nodes.Watch(resources, workers.count), list[EndorsumError]()

    def hear(message: Any) -> None:
        watch.has_begun = True
        if isinstance(message, EndorsumError):
            errors.append(message)
        elif message:
            report(*message)

    logging.getLogger("ray.train").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, listening(hear) as queue, watch.kept():
        trainer = TorchTrainer(
            partial(work, run, max(1, math.floor(workers.cpus)), queue),
            torch_config=TorchConfig() if cluster_address() else LoopbackConfig(folder=folder),
            scaling_config=ScalingConfig(
                num_workers=workers.count, use_gpu=bool(workers.gpus), resources_per_worker=resources
            ),
            # Checkpoints are the loop's own, so Ray keeps only its notes here.
            run_config=RunConfig(  # type: ignore[call-arg]  # mypy sees the class of Ray Train v1
                storage_path=folder,
                worker_runtime_env={"env_vars": {} if workers.gpus else KEEP_FREED_MEMORY},
                failure_config=FailureConfig(max_failures=RESTARTS),
            ),
        )
        try:
            trainer.fit()
        except ray.train.TrainingFailedError as error:
            failure = ClusterError(f"training failed {RESTARTS + 1} times. The same command resumes it.\n{error}")
            raise (errors[-1] if errors else failure) from None
        except SystemExit:  # Ray Train's answer to Ctrl-C, with status 0
            raise KeyboardInterrupt from None
    if errors and not ((state := run.folder.state()) and state.finished):
        raise errors[-1]


def work(run: Run, threads: int, queue: Queue) -> None:
    torch.set_num_threads(threads)
    context = ray.train.get_context()
    queue.put(())
    try:
        optimize = partial(choose_optimizer, run.settings, context.get_world_size())
        run(optimize, context.get_world_rank() == 0, lambda *message: queue.put(message))
    except EndorsumError as error:  # sent as a value, because Ray would bury its message in a traceback
        queue.put(error)
        if context.get_world_size() > 1:  # the others wait for this one, and only a failure ends them
            raise


def choose_optimizer(settings: Settings, workers: int, model: Bart) -> Optimizer:
    stage = settings.trainer.zero_stage or (workers > 1 and DEFAULT_ZERO_STAGE)
    return (
        ZeroOptimizer(model, settings, get_device(), stage) if stage else LoneOptimizer(model, settings, get_device())
    )


@contextmanager
def listening(hear: Callable[[Any], None]) -> Iterator[Queue]:
    """`fit` blocks, so another thread hears from the workers. The queue lives and dies with the driver's node."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    queue = Queue(actor_options={"num_cpus": 0, "label_selector": here})

    def listen() -> None:
        while (message := queue.get()) is not None:
            hear(message)

    (listener := threading.Thread(target=listen, daemon=True)).start()
    try:
        yield queue
    finally:
        queue.put(None)
        listener.join()


@dataclass
class LoopbackConfig(TorchConfig):
    """On one machine, workers meet through a file. torch's usual meeting point listens on every interface."""

    folder: str = ""

    @property
    def backend_cls(self) -> type[Backend]:
        return LoopbackBackend


class LoopbackBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        backend = "nccl" if worker_group.get_resources_per_worker().get("GPU") else "gloo"
        meet_at, size = f"file://{backend_config.folder}/{uuid.uuid4().hex}", len(worker_group)
        ray.get([worker_group.execute_single_async(rank, meet, backend, meet_at, rank, size) for rank in range(size)])


def meet(backend: str, place: str, rank: int, size: int) -> None:
    loopback = socket.if_indextoname(1)
    os.environ.update(GLOO_SOCKET_IFNAME=loopback, NCCL_SOCKET_IFNAME=loopback)
    torch.distributed.init_process_group(backend, place, rank=rank, world_size=size)
