"""Processes that compute shared results on the other cores, while the server has a crowd to serve.

The server keeps all state, so uploads, votes and the cache need no routing. A worker keeps nothing between jobs, and
whatever it leaves undone the server does as usual.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

import cloudpickle

from ppc_core.errors import InputError
from ppc_core.scenarios import workload
from ppc_core.threads import CORES, one_blas_thread

WORKERS = min(CORES - 1, 3)  # each takes some 200 MB
JOB_SECONDS = 1.0  # longer work belongs in the server, where it shows its progress and can be stopped
Job = Callable[[], object]


class _OutOfTime(BaseException):
    pass


def _send(value: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pipe.write(cloudpickle.dumps(value))
    pipe.flush()


def _receive(pipe: IO[bytes] | None) -> Any:
    assert pipe
    return pickle.load(pipe)


class Workers:
    """They start on first use, and end with the server, when their input closes."""

    def __init__(self, count: int = WORKERS) -> None:
        self._unstarted = threading.Semaphore(count)
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()

    def offer(self, job: Job) -> bool:
        """If one is idle, it does the job, and the shared results that it computed enter the server's cache."""
        try:
            worker = self._idle.get_nowait()
        except Empty:
            if self._unstarted.acquire(blocking=False):
                threading.Thread(target=self._start, daemon=True).start()
            return False
        try:
            with workload.TURNS.stand_aside():
                _send(job, worker.stdin)
                results = _receive(worker.stdout)
                self._idle.put(worker)
        except (OSError, EOFError, pickle.UnpicklingError):  # it has died, perhaps for want of memory
            worker.kill()
            worker.wait()
            self._unstarted.release()
            return False
        for key, value in results.items():
            workload.CACHE.put(key, value)
        return True

    def _start(self) -> None:
        worker = subprocess.Popen(
            [sys.executable, "-P", "-W", "ignore", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # so that Ctrl-C reaches only the server
        )
        with suppress(EOFError):
            _receive(worker.stdout)  # it is ready
            self._idle.put(worker)


def _results_of(job: Job) -> dict[str, object]:
    deadline = time.monotonic() + JOB_SECONDS

    def watch(share: float, stage: str) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    workload.listener.set(watch)
    with suppress(_OutOfTime, InputError):  # a refusal is among the results
        job()
    return workload.CACHE.take_all()


def _serve() -> None:
    import ppc_core.scenarios.regression  # noqa: F401  so that the first job need not wait for it

    with one_blas_thread(), suppress(EOFError, BrokenPipeError):
        _send(None, sys.stdout.buffer)
        while True:
            _send(_results_of(_receive(sys.stdin.buffer)), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
