"""Which Ray a command runs on: the cluster that it was submitted to, or else a private one."""

import logging
import os
import signal
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from endorsum.distributed.local import environment, private_ray
from endorsum.distributed.progress import Progress
from endorsum.errors import ClusterError

if TYPE_CHECKING:
    from endorsum.distributed.metrics import Metered


def cluster_address() -> str | None:
    """Ray sets it for a job. An HTTP address only tells `ray job submit` where to send one."""
    address = os.environ.get("RAY_ADDRESS", "local")
    return None if address in ("", "local") or "://" in address else address


@contextmanager
def ray_session(progress: Progress, wait_minutes: int) -> Iterator["Metered"]:
    progress.begin("Starting Ray")
    with ExitStack() as cleanup:
        options = {"address": address} if (address := cluster_address()) else cleanup.enter_context(private_ray())
        cleanup.callback(shut_down)
        handler = signal.getsignal(signal.SIGTERM)
        connect(options)
        signal.signal(signal.SIGTERM, handler)  # Ray's own would exit without a word
        from endorsum.distributed.metrics import metered
        from endorsum.distributed.nodes import WAIT_MINUTES

        WAIT_MINUTES.set(wait_minutes)
        yield cleanup.enter_context(metered(progress))


def connect(options: dict[str, Any]) -> None:
    import ray  # only now, for it reads the private environment on import

    # Ray logs an error about the arguments of Ray Data's own actors. Told to log less, it announces that on stderr.
    stderr = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere, environment({"RAY_BACKEND_LOG_LEVEL": "fatal"}):
            os.dup2(nowhere.fileno(), 2)
            ray.init(logging_level=logging.ERROR, log_to_driver=False, **options)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise ClusterError(f"cannot reach Ray at {options['address']}: {error}") from None
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def shut_down() -> None:
    """A second Ctrl-C must not interrupt this and leave Ray's processes behind."""
    import ray

    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    ray.shutdown()
    signal.signal(signal.SIGINT, handler)
