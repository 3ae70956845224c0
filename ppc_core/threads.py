"""Passes over many replicates use several cores, since NumPy lets go of the interpreter while it works."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from ppc_core.progress import with_progress

Step = TypeVar("Step")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
THREADS = min(CORES, 4)  # more would mostly wait for the interpreter


def one_blas_thread() -> AbstractContextManager[object]:
    """On small matrices, more only wait for each other: on a busy machine, twenty times as long as the work."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    """Finding them anew would add a tenth to a small fit."""
    return ThreadpoolController()


def for_each(work: Callable[[Step], None], steps: Sequence[Step], stage: str, at_once: bool) -> None:
    """Does the work for each step, perhaps several `at_once`, and reports its progress."""
    with one_blas_thread():
        if not at_once or THREADS == 1:
            for step in with_progress(steps, stage):
                work(step)
            return
        # Few steps are begun ahead, so the threads rest while a report gives someone else a turn, or stops the work.
        begun: deque[Future[None]] = deque()
        with ThreadPoolExecutor(THREADS) as pool:
            for step in with_progress(steps, stage):
                begun.append(pool.submit(work, step))
                if len(begun) > THREADS:
                    begun.popleft().result()
            for future in begun:
                future.result()
