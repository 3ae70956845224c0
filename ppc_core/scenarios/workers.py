"""Processes that compute shared results on the other cores, while the server has a crowd to serve.

The server keeps all state, so uploads, votes and the cache need no routing. A worker keeps nothing between jobs, and
whatever it leaves undone the server does as usual.
"""

import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

from ppc_core.errors import InputError
from ppc_core.scenarios import workload
from ppc_core.scenarios.children import DEATHS, receive, send, start
from ppc_core.threads import CORES, one_blas_thread

WORKERS = min(CORES - 1, 3)  # each takes some 200 MB
JOB_SECONDS = 1.0  # longer work belongs in the server, where it shows its progress and can be stopped
Job = Callable[[], object]


class _OutOfTime(BaseException):
    pass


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
                send(job, worker.stdin)
                results = receive(worker.stdout)
                self._idle.put(worker)
        except DEATHS:  # perhaps for want of memory
            worker.kill()
            worker.wait()
            self._unstarted.release()
            return False
        for key, value in results.items():
            workload.CACHE.put(key, value)
        return True

    def _start(self) -> None:
        worker = start(__name__)
        with suppress(EOFError):
            receive(worker.stdout)  # it is ready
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
        send(None, sys.stdout.buffer)
        while True:
            send(_results_of(receive(sys.stdin.buffer)), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
