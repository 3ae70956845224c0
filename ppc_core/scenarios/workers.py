"""Processes that compute shared results on the other cores, while the server has a crowd to serve.

The server keeps all state, so uploads, votes and the cache need no routing. A worker keeps nothing between jobs, and
whatever it leaves undone the server does as usual.
"""

import gc
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from ppc_core.errors import InputError
from ppc_core.progress import report_progress
from ppc_core.scenarios import workload
from ppc_core.scenarios.children import Assistant
from ppc_core.threads import CORES, one_blas_thread

WORKERS = min(CORES, 4) if CORES > 1 else 0  # each takes some 250 MB
JOB_SECONDS = 1.5  # longer work belongs in the server, where it shows its progress and can be stopped
Job = Callable[[], object]


class _OutOfTime(BaseException):
    pass


class Workers:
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
        worker = Assistant()
        worker.call(_get_ready)
        self.are_ready = True
        while True:
            job, done = self._jobs.get()
            if done.set_running_or_notify_cancel():
                with suppress(Exception):  # the server then does the job, and meets any fault that is the job's own
                    for key, value in worker.call(partial(_results_of, job)).items():
                        workload.CACHE.put(key, value)
                done.set_result(None)


def _get_ready() -> None:
    import ppc_core.scenarios.regression  # noqa: F401  so that the first job need not wait for it

    gc.freeze()


def _results_of(job: Job) -> dict[str, object]:
    deadline = time.process_time() + JOB_SECONDS

    def watch(share: float, stage: str) -> None:
        if time.process_time() > deadline:
            raise _OutOfTime

    workload.listener.set(watch)
    with one_blas_thread(), suppress(_OutOfTime, InputError):  # a refusal is among the results
        job()
    return workload.CACHE.take_all()
