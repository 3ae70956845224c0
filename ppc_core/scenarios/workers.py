"""Processes that compute shared results on the other cores, while the server has a crowd to serve.

The server keeps all state, so uploads, votes and the cache need no routing. A worker keeps nothing between jobs, and
whatever it leaves undone the server does as usual.
"""

import gc
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue

from ppc_core.errors import InputError
from ppc_core.progress import report_progress
from ppc_core.scenarios import workload
from ppc_core.scenarios.children import DEATHS, receive, send, start
from ppc_core.threads import CORES, one_blas_thread

WORKERS = min(CORES, 4) if CORES > 1 else 0  # each takes some 250 MB
NICENESS = 5  # the server goes first, so that clicks which need no fit stay instant
JOB_SECONDS = 1.5  # longer work belongs in the server, where it shows its progress and can be stopped
Job = Callable[[], object]


class _OutOfTime(BaseException):
    pass


class Workers:
    """They end with the server, when their input closes."""

    def __init__(self, count: int = WORKERS) -> None:
        self.are_ready = False
        self._unstarted = threading.Semaphore(count)
        self._jobs: SimpleQueue[tuple[Job, Future[None]]] = SimpleQueue()

    def start(self) -> None:
        while self._unstarted.acquire(blocking=False):
            threading.Thread(target=self._employ, daemon=True).start()

    def do(self, job: Job) -> None:
        """Waits until one has done the job, and the shared results that it computed have entered the cache."""
        done: Future[None] = Future()
        self._jobs.put((job, done))
        try:
            with workload.TURNS.stand_aside():
                while not wait([done], workload.SECONDS_BETWEEN_REPORTS).done:
                    report_progress(0, "Sampling" if done.running() else "Waiting for a turn")
        finally:
            done.cancel()

    def _employ(self) -> None:
        """Passes on jobs. A process that has died, perhaps for want of memory, is replaced for the next one."""
        worker = _new_worker()
        with suppress(*DEATHS):
            _ask(worker, int)  # an empty job
            self.are_ready = True
        while True:
            job, done = self._jobs.get()
            if not done.set_running_or_notify_cancel():
                continue
            try:
                for key, value in _ask(worker, job).items():
                    workload.CACHE.put(key, value)
            except Exception:  # the server does the job itself, and so meets any fault that is the job's own
                worker.kill()
                worker.wait()
                worker = _new_worker()
            done.set_result(None)


def _new_worker() -> subprocess.Popen[bytes]:
    worker = start(__name__)
    if sys.platform != "win32":
        os.setpriority(os.PRIO_PROCESS, worker.pid, os.nice(0) + NICENESS)
    return worker


def _ask(worker: subprocess.Popen[bytes], job: Job) -> dict[str, object]:
    send(job, worker.stdin)
    return receive(worker.stdout)


def _results_of(job: Job) -> dict[str, object]:
    deadline = time.process_time() + JOB_SECONDS

    def watch(share: float, stage: str) -> None:
        if time.process_time() > deadline:
            raise _OutOfTime

    workload.listener.set(watch)
    with suppress(_OutOfTime, InputError):  # a refusal is among the results
        job()
    return workload.CACHE.take_all()


def _serve() -> None:
    import ppc_core.scenarios.regression  # noqa: F401  so that the first job need not wait for it

    gc.freeze()
    with one_blas_thread(), suppress(EOFError, BrokenPipeError):
        while True:
            send(_results_of(receive(sys.stdin.buffer)), sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
