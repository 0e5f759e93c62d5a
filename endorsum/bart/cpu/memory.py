"""Keeping a long run's memory flat."""

import ctypes
import platform


def release_free_memory() -> None:
    """glibc keeps what is freed between blocks in use, and with tensors of every size that grows batch after batch."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
