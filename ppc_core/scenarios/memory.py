"""Giving freed memory back to the system."""

import ctypes
import gc
import sys

import pyarrow as pa


def release_memory() -> None:
    """The allocators keep what is freed for later use, so a server would stay as large as it ever was."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # only glibc has it
        trim(0)
