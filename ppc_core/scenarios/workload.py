"""One process serving many visitors: a cache bounded in bytes, and taking turns at the processor."""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ppc_core.replicates import Progress

Result = TypeVar("Result")
CACHE_BYTES = 250_000_000
TURN_SECONDS = 0.12  # longer than an ordinary fit, which is best finished in one go
listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


class Turns:
    """First come, first served. NumPy threads that run together mostly wait for the interpreter, and all end late."""

    def __init__(self) -> None:
        self._queue: deque[int] = deque()
        self._changed = threading.Condition()
        self._since = 0.0

    def _join(self) -> None:
        me = threading.get_ident()
        with self._changed:
            self._queue.append(me)
            self._changed.wait_for(lambda: self._queue[0] == me)
        self._since = time.monotonic()

    def _leave(self) -> None:
        with self._changed:
            self._queue.popleft()
            self._changed.notify_all()

    def _mine(self) -> bool:
        with self._changed:
            return bool(self._queue) and self._queue[0] == threading.get_ident()

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._mine():
            yield
            return
        self._join()
        try:
            yield
        finally:
            self._leave()

    def give_way(self) -> None:
        """Go to the back of the queue, if others wait and this turn has lasted long enough."""
        if len(self._queue) > 1 and time.monotonic() - self._since > TURN_SECONDS and self._mine():
            self._leave()
            self._join()


class Cache:
    """Drops the least recently used results beyond a number of bytes."""

    def __init__(self, capacity: int) -> None:
        self.capacity, self.size = capacity, 0
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> tuple[Any, int] | None:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
            return self._entries.get(key)

    def put(self, key: str, value: object) -> None:
        size = len(key) + weigh(value, set())
        with self._lock:
            self.size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.size > self.capacity and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1][1]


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
    return found[0] if (found := CACHE.get(repr(key))) else None


def remember(key: object, compute: Callable[[], Result]) -> Result:
    """The result for `repr(key)`, which must hold everything that `compute` depends on."""
    text = repr(key)
    if found := CACHE.get(text):
        return found[0]
    with TURNS.take():
        if found := CACHE.get(text):  # another visitor asked first
            return found[0]
        value = compute()
        CACHE.put(text, value)
    return value


def progress(share: float, stage: str) -> None:
    """Long work calls this often: it lets others have a turn, and tells whoever listens."""
    TURNS.give_way()
    if report := listener.get():
        report(share, stage)
