"""The memory that processes take from the system."""

import ctypes
import gc
import mmap
import sys
from pathlib import Path

import pyarrow as pa


def resident_bytes(process: int) -> int:
    """0 where the system does not tell it as Linux does."""
    try:
        return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def release_memory() -> None:
    """The allocators keep what is freed for later use, so a server would stay as large as it ever was."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):  # only glibc has it
        trim(0)
