"""A private Ray on this machine: loopback only, no outside requests, gone when the run ends."""

import os
import secrets
import site
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from huggingface_hub import constants as hub

# Ray puts sockets in its folder, and a socket's path holds about 100 characters.
LONGEST_TEMPORARY_PATH = 16
OBJECT_STORE_BYTES = 512 * 2**20  # rows are plans and vectors; text goes through the store
CREDENTIALS = (".aws", ".config/gcloud")


@contextmanager
def private_ray() -> Iterator[dict[str, object]]:
    """Sets up its home and environment, and gives the options to start it with."""
    base = tempfile.gettempdir()
    with ExitStack() as cleanup:
        home = cleanup.enter_context(
            tempfile.TemporaryDirectory(
                prefix="endorsum-",
                dir=base if len(base) <= LONGEST_TEMPORARY_PATH else "/tmp",
                ignore_cleanup_errors=True,
            )
        )
        # Without this file in its home, Ray asks three clouds' metadata addresses where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        for name in CREDENTIALS:
            Path(home, name).parent.mkdir(exist_ok=True)
            Path(home, name).symlink_to(Path.home() / name)
        cleanup.enter_context(environment(private_environment(home)))
        yield {
            "address": "local",
            "include_dashboard": False,
            "object_store_memory": OBJECT_STORE_BYTES,
            "_temp_dir": home,
        }


def private_environment(home: str) -> dict[str, str]:
    return {
        "HOME": home,
        # Workers must still find what lies under the real home.
        "HF_HOME": hub.HF_HOME,
        "HF_HUB_CACHE": hub.HF_HUB_CACHE,
        "TRITON_HOME": os.environ.get("TRITON_HOME", str(Path.home())),
        "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, on any system
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    }


@contextmanager
def environment(values: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in values}
    os.environ.update(values)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value
