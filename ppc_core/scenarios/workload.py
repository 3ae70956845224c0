"""One process serving many visitors: a cache bounded in bytes, and taking turns at the processor."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ppc_core.replicates import Progress

Result = TypeVar("Result")
CACHE_BYTES = 250_000_000
TURN_SECONDS = 0.01
LONG_SECONDS = 0.5  # more than an ordinary click needs
listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


class _Usage(threading.local):
    """Of one thread, which serves one click."""

    def __init__(self) -> None:
        self.arrived, self.seconds = time.monotonic(), 0.0


class Turns:
    """One computation at a time: NumPy threads that run together mostly wait for the interpreter, and all end late.

    Clicks are served in order of arrival. One that has used much time goes behind the rest, and shares what is left.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[bool, float, int]] = []
        self._holder: int | None = None
        self._changed, self._usage, self._since = threading.Condition(), _Usage(), 0.0

    def _place(self) -> tuple[bool, float, int]:
        long = self._usage.seconds > LONG_SECONDS
        return long, time.monotonic() if long else self._usage.arrived, threading.get_ident()

    def _join(self) -> None:
        place = self._place()
        with self._changed:
            self._waiting.append(place)
            self._changed.wait_for(lambda: self._holder is None and place == min(self._waiting))
            self._waiting.remove(place)
            self._holder, self._since = threading.get_ident(), time.monotonic()

    def _leave(self) -> None:
        with self._changed:
            self._usage.seconds += time.monotonic() - self._since
            self._holder = None
            self._changed.notify_all()

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._holder == threading.get_ident():
            yield
            return
        self._join()
        try:
            yield
        finally:
            self._leave()

    def give_way(self) -> None:
        if self._waiting and self._holder == threading.get_ident() and time.monotonic() - self._since > TURN_SECONDS:
            self._leave()
            self._join()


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


TURNS, CACHE = Turns(), Cache(CACHE_BYTES)


def recall(key: object) -> Any:
    """The result for this key if there is one already, or None."""
    return found.value if (found := CACHE.get(repr(key))) else None


def remember(key: object, compute: Callable[[], Result], cheap: bool = False) -> Result:
    """The result for `repr(key)`, which must hold everything that `compute` depends on."""
    text = repr(key)
    if found := CACHE.get(text):
        return found.value
    with TURNS.take():
        if found := CACHE.get(text):  # another visitor asked first
            return found.value
        value = compute()
        CACHE.put(text, value, cheap)
    return value


def progress(share: float, stage: str) -> None:
    """Long work calls this often: it lets others have a turn, and tells whoever listens."""
    TURNS.give_way()
    if report := listener.get():
        report(share, stage)
