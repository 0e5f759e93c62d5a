"""Telling glibc when to keep freed memory, and when to give it back."""

import ctypes
import platform

# For a process that trains. Each step frees gigabytes and asks for them again, and fresh pages are slow to get.
KEEP_FREED_MEMORY = {
    "GLIBC_TUNABLES": ":".join(
        f"glibc.malloc.{each}" for each in ("arena_max=1", "mmap_max=0", f"trim_threshold={2**36}", "hugetlb=1")
    )
}


def release_free_memory() -> None:
    """glibc keeps what is freed between blocks in use, and with tensors of every size that grows batch after batch."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
