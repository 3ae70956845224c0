"""How long work says where it is. Whoever listens can show that, or raise to stop the work."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Listener = Callable[[float, str], None]  # told the share done and the stage
Step = TypeVar("Step")
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report_progress(share: float, stage: str) -> None:
    """Call it at least five times a second: in the app, this is also where other visitors get their turn."""
    if listener := _listener.get():
        listener(share, stage)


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
