"""Visitors take turns at the processor."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

TURN_SECONDS = 0.01
LONG_SECONDS = 0.35  # more than an ordinary click needs
LEAST_SHARE, LONGEST_YIELD = 0.2, 2.0  # of the time, and seconds, for a long click in a queue that never empties


class _Usage(threading.local):
    """Of one thread, which serves one click."""

    def __init__(self) -> None:
        self.arrived, self.seconds = time.monotonic(), 0.0


class Turns:
    """One computation at a time: NumPy threads that run together mostly wait for the interpreter, and all end late.

    Clicks are served in order of arrival. One that has used much time goes behind the rest, and shares what is left.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[float, int]] = []
        self._holder: int | None = None
        self._changed, self._usage, self._since = threading.Condition(), _Usage(), 0.0

    def _place(self) -> tuple[float, int]:
        arrived, seconds = self._usage.arrived, self._usage.seconds
        if seconds > LONG_SECONDS:
            arrived = min(arrived + seconds / LEAST_SHARE, time.monotonic() + LONGEST_YIELD)
        return arrived, threading.get_ident()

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

    @contextmanager
    def stand_aside(self) -> Iterator[None]:
        """For a wait on another thread, which may need the turn to finish."""
        if self._holder != threading.get_ident():
            yield
            return
        self._leave()
        try:
            yield
        finally:
            self._join()

    def give_way(self) -> None:
        if self._waiting and self._holder == threading.get_ident() and time.monotonic() - self._since > TURN_SECONDS:
            self._leave()
            self._join()
