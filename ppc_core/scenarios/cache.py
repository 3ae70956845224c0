"""Results kept in memory, up to a number of bytes."""

import threading
from collections import OrderedDict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Entry(NamedTuple):
    value: Any
    size: int
    cheap: bool


class Cache:
    """Drops the least recently used results beyond a number of bytes.

    Results that are cheap to redo go first while they fill a third of it. Otherwise, in a crowd, bulky replicates
    would push out the fits, and every click would need a new one.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity, self.size, self.cheap_size = capacity, 0, 0
        self._entries: OrderedDict[str, Entry] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> Entry | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: str, value: object, cheap: bool = False) -> None:
        entry = Entry(value, len(key) + weigh(value, set()), cheap)
        with self._lock:
            if key in self._entries:
                return
            while self._entries and self.size + entry.size > self.capacity:
                only_cheap = self.cheap_size > self.capacity / 3
                oldest = next(name for name, old in self._entries.items() if old.cheap or not only_cheap)
                self._count(self._entries.pop(oldest), -1)
            self._entries[key] = entry
            self._count(entry, 1)

    def discard(self, mentioning: str) -> None:
        """Drop the results whose key holds this text."""
        with self._lock:
            for key in [key for key in self._entries if mentioning in key]:
                self._count(self._entries.pop(key), -1)

    def take_all(self) -> dict[str, Any]:
        """Empties it, and gives the results that are not cheap to redo."""
        with self._lock:
            entries, self._entries, self.size, self.cheap_size = self._entries, OrderedDict(), 0, 0
        return {key: entry.value for key, entry in entries.items() if not entry.cheap}

    def _count(self, entry: Entry, sign: int) -> None:
        self.size += sign * entry.size
        self.cheap_size += sign * entry.size * entry.cheap


def weigh(value: object, seen: set[int]) -> int:
    """Roughly the bytes that a value keeps alive."""
    if id(value) in seen:
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return weigh(value.base, seen) if isinstance(value.base, np.ndarray) else value.nbytes
    if isinstance(value, pd.DataFrame):
        return 16 * value.size
    if isinstance(value, str | bytes):
        return len(value)
    parts = (
        value
        if isinstance(value, list | tuple)
        else (value if isinstance(value, dict) else getattr(value, "__dict__", {})).values()
    )
    return 100 + sum(weigh(part, seen) for part in parts)
