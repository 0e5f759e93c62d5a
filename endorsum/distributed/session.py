"""Which Ray a command runs on: the cluster that it was submitted to, or else a private one."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from endorsum.distributed.local import local_ray, shut_down
from endorsum.errors import ClusterError


def cluster_address() -> str | None:
    """Ray sets it for a job. An HTTP address only tells `ray job submit` where to send one."""
    address = os.environ.get("RAY_ADDRESS", "local")
    return None if address in ("", "local") or "://" in address else address


@contextmanager
def ray_session() -> Iterator[None]:
    # Or every run logs an error about the arguments of Ray Data's own actors.
    os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    if (address := cluster_address()) is None:
        with local_ray():
            yield
        return
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise ClusterError(f"cannot join the cluster at RAY_ADDRESS={address}: {error}") from None
    try:
        yield
    finally:
        shut_down()
