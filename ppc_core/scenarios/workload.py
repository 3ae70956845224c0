"""One process serving many visitors: each result is computed once, by whoever asks first, and shared."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from ppc_core.errors import InputError
from ppc_core.progress import Listener, reporting_to
from ppc_core.scenarios.cache import Cache
from ppc_core.scenarios.turns import Turns

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
CACHE_BYTES = 250_000_000
SECONDS_BETWEEN_REPORTS = 0.1
GRACE_SECONDS = 0.4
TURNS, CACHE = Turns(), Cache(CACHE_BYTES)
# Hears of progress, and raises to stop work that its visitor no longer wants.
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@dataclass(eq=False)
class _Task:
    """A result in the making. `value` is an InputError if the input was refused."""

    ended: threading.Event = field(default_factory=threading.Event)
    began: float = field(default_factory=time.monotonic)
    waiters: int = 0
    progress: tuple[float, str] = (0.0, "Working")
    finished: bool = False  # rather than stopped
    value: Any = None


class _Worker(threading.local):
    """What this thread is computing, outermost first, and a request to stop that it has yet to honour."""

    def __init__(self) -> None:
        self.tasks: list[_Task] = []
        self.stop: BaseException | None = None
        self.asked_to_stop = 0.0


_tasks: dict[str, _Task] = {}
_tasks_lock = threading.Lock()  # never held while computing or waiting
_worker = _Worker()


def shared(
    function: Callable[Arguments, Result], cheap: bool = False, reads: bool = False
) -> Callable[Arguments, Result]:
    """Computes a pure function once for each set of arguments. Their reprs are the key, so each must be complete."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        keep = partial(CACHE.put, cheap=cheap, read_from=repr(arguments[0]) if reads else "")
        value = _result(_key(function, arguments, options), partial(function, *arguments, **options), keep)
        if isinstance(value, InputError):
            raise InputError(*value.args)
        return value

    return call


def shared_briefly(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For bulky results that are cheap to compute again: they leave the cache first."""
    return shared(function, cheap=True)


def shared_reading(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For what is read from uploads, which are its first argument: other results do not push it out of the cache."""
    return shared(function, reads=True)


def known(function: Callable[..., Result], *arguments: object) -> Result | None:
    """The result of a shared function, if it is at hand."""
    found = CACHE.get(_key(function, arguments, {}))
    return found.value if found and not isinstance(found.value, InputError) else None


def _hear(share: float, stage: str) -> None:
    """Of the work's progress: it lets others have a turn, and tells whoever listens or waits."""
    TURNS.give_way()
    for task in _worker.tasks:
        task.progress = share, stage
    if (report := listener.get()) and not _worker.stop:
        try:
            report(share, stage)
        except BaseException as stop:
            _worker.stop, _worker.asked_to_stop = stop, time.monotonic()
    _stop_unless_awaited()


def _stop_unless_awaited() -> None:
    """Work that others wait for goes on after its own visitor has left."""
    if _worker.stop and not any(task.waiters or _is_in_grace(task) for task in _worker.tasks):
        stop, _worker.stop = _worker.stop, None
        raise stop


def _is_in_grace(task: _Task) -> bool:
    """Long work goes on for a moment, since the click that ended its run may well need the same result."""
    return _worker.asked_to_stop - task.began > GRACE_SECONDS > time.monotonic() - _worker.asked_to_stop


def _key(function: Callable[..., object], arguments: tuple[object, ...], options: dict[str, object]) -> str:
    return repr((function.__module__, function.__qualname__, arguments, options))


def _result(key: str, compute: Callable[[], object], keep: Callable[[str, object], None]) -> Any:
    while True:
        with _tasks_lock:
            found = CACHE.get(key)
            if found:
                return found.value
            task = _tasks.get(key)
            if task is None:
                task = _tasks[key] = _Task()
                break
            task.waiters += 1
        _wait_for(task)
        if task.finished:
            return task.value
    _run(key, task, compute, keep)
    return task.value


def _wait_for(task: _Task) -> None:
    try:
        with TURNS.stand_aside():
            while not task.ended.wait(SECONDS_BETWEEN_REPORTS):
                _hear(*task.progress)
    finally:
        with _tasks_lock:
            task.waiters -= 1


def _run(key: str, task: _Task, compute: Callable[[], object], keep: Callable[[str, object], None]) -> None:
    _worker.tasks.append(task)
    try:
        with TURNS.take(), reporting_to(_hear):
            try:
                task.value = compute()
            except InputError as error:
                task.value = InputError(*error.args)  # without the traceback, which keeps the input alive
            task.finished = True
            keep(key, task.value)
    finally:
        _worker.tasks.pop()
        with _tasks_lock:
            del _tasks[key]
        task.ended.set()
        _stop_unless_awaited()
