"""How long work says where it is. Whoever listens can show that, or raise to stop the work."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[float, str], None]  # told the share done and the stage
Step = TypeVar("Step")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_last: ContextVar[tuple[float, float, str]] = ContextVar("last report", default=(0.0, 0.0, "Working"))  # and its time
SECONDS_BEFORE_REPEATING = 0.05


def report_progress(share: float, stage: str) -> None:
    """Call it at least five times a second: in the app, this is also where other visitors get their turn."""
    if listener := _listener.get():
        listener(share, stage)
        _last.set((time.monotonic(), share, stage))


def repeat_progress() -> None:
    """The last report again, if it is getting old. For inner loops, which cannot know how far the whole has come."""
    when, share, stage = _last.get()
    if time.monotonic() - when > SECONDS_BEFORE_REPEATING:
        report_progress(share, stage)


def with_progress(steps: Sequence[Step], stage: str) -> Iterator[Step]:
    """The steps, with a report before each."""
    for done, step in enumerate(steps):
        report_progress(done / len(steps), stage)
        yield step


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """None leaves it to whoever listens already."""
    outer = _listener.set(listener or _listener.get())
    try:
        yield
    finally:
        _listener.reset(outer)
