"""The cluster's nodes, and a watch on work that finds no room on them."""

import logging
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import ray

from endorsum.distributed.workers import Resources
from endorsum.errors import ClusterError

LOOK_SECONDS, REMINDER_SECONDS = 5, 30
JOINING_SECONDS = 40  # for a node that is up already
WAIT_MINUTES = ContextVar("WAIT_MINUTES", default=0)  # for one that an autoscaler must start
# With less of the cores, CPU nodes would keep the GPUs waiting.
READERS_SHARE = 0.25


def alive() -> dict[str, Resources]:
    return {node["NodeID"]: node["Resources"] for node in ray.nodes() if node["Alive"]}


def spared(nodes: Mapping[str, Resources]) -> list[str]:
    """The GPU nodes, where others can do the reading."""
    with_gpus = [name for name, node in nodes.items() if node.get("GPU")]
    cores = {name: node.get("CPU", 0) for name, node in nodes.items()}
    return with_gpus if sum(map(cores.__getitem__, with_gpus)) <= (1 - READERS_SHARE) * sum(cores.values()) else []


def room_on(node: Resources, demand: Resources) -> int:
    return min(int(round(node.get(name, 0) / amount, 6)) for name, amount in demand.items())


class Watch:
    """Ray waits for room without a word, and without end. `count` workers must fit at once."""

    def __init__(self, demand: Resources, count: int = 1) -> None:
        self.count, self.patience = count, max(JOINING_SECONDS, 60 * WAIT_MINUTES.get())
        self.demand = {name: amount for name, amount in demand.items() if amount}
        self.has_begun = False
        self.placed = self.reminded = time.monotonic()
        self.failure: ClusterError | None = None

    def look(self) -> None:
        wanted, now = " and ".join(f"{amount:g} {name}" for name, amount in self.demand.items()), time.monotonic()
        if sum(room_on(node, self.demand) for node in alive().values()) >= self.count:
            self.placed, trouble = now, f"other work holds the {wanted} that this run needs"
            if self.has_begun or room_on(ray.available_resources(), self.demand) >= self.count:
                self.reminded = now
        else:
            trouble = f"no node has {wanted}" if self.count == 1 else f"{self.count} workers of {wanted} do not fit"
            if now - self.placed > self.patience:
                raise ClusterError(f"the run cannot be scheduled: {trouble}. Add a node, or raise runtime.wait_minutes")
        if now - self.reminded >= REMINDER_SECONDS:
            self.reminded = now
            logging.getLogger(__name__).warning("Waiting for the cluster: %s.", trouble)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """The main thread is blocked inside Ray, which only a signal ends. The command turns it into an interrupt."""
        ended, main = threading.Event(), threading.get_ident()

        def keep() -> None:
            try:
                while not ended.wait(LOOK_SECONDS):
                    self.look()
            except ClusterError as error:
                self.failure = error
                signal.pthread_kill(main, signal.SIGTERM)

        threading.Thread(target=keep, daemon=True).start()
        try:
            yield
        except KeyboardInterrupt as interrupt:
            raise self.failure or interrupt from None
        finally:
            ended.set()
