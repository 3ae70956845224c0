"""Reading uploads without holding up other visitors.

A large file is read in a process of its own. There the libraries' long calls cannot block the server's interpreter, a
stop ends them at once, and the memory that they needed goes back to the system.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import IO, Any, TypeVar

from ppc_core.errors import InputError
from ppc_core.progress import report_progress, reporting_to
from ppc_core.readers.files import R_FILES, TEXT_FILES, WORKBOOKS, File
from ppc_core.scenarios.workload import TURNS

Result = TypeVar("Result")
# Smaller files take less time than a new process needs to start.
LARGE_BYTES = 5_000_000
LARGE_PACKED_BYTES = 300_000  # for workbooks and R's files, which are slow for their size
SECONDS_BETWEEN_REPORTS = 0.1
# The child finds its modules where this process does.
PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import answer; answer()"
_PROCESSES = threading.Semaphore(2)  # each may need over a gigabyte


def read_upload(files: Sequence[File], read: Callable[[], Result]) -> Result:
    """`read` takes its data from these files. It and its result must be fit for pickle."""
    if are_large(files):
        with TURNS.stand_aside(), _place():
            return _in_process(read, files[0].label)
    if all(file.extension in TEXT_FILES for file in files):
        return read()  # which reports its progress, and so gives way
    with TURNS.stand_aside():  # the other readers first import their library, or wait for it
        return read()


def are_large(files: Sequence[File]) -> bool:
    is_packed = any(file.extension in (*WORKBOOKS, *R_FILES) for file in files)
    return sum(len(file.content) for file in files) > (LARGE_PACKED_BYTES if is_packed else LARGE_BYTES)


@contextmanager
def _place() -> Iterator[None]:
    while not _PROCESSES.acquire(timeout=SECONDS_BETWEEN_REPORTS):
        report_progress(0, "Waiting while other visitors' files are read")
    try:
        yield
    finally:
        _PROCESSES.release()


def _in_process(read: Callable[[], Result], label: str) -> Result:
    progress = [(0.0, "Opening the file")]
    command = [sys.executable, "-P", "-c", PROGRAM, *sys.path]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with child, ThreadPoolExecutor(1) as thread:
        try:
            reply = thread.submit(_ask, child, read, progress)
            while not wait([reply], SECONDS_BETWEEN_REPORTS).done:
                report_progress(*progress[0])
        finally:
            child.kill()
    try:
        result = reply.result()
    except (EOFError, OSError, pickle.UnpicklingError):
        raise InputError(f"Reading {label} broke off. The server may be short of memory: try a smaller file.") from None
    if isinstance(result, InputError):
        raise result
    return result


def _ask(child: subprocess.Popen[bytes], read: Callable[[], object], progress: list[tuple[float, str]]) -> Any:
    """The child's result. Until it comes, `progress` holds the last report."""
    assert child.stdin and child.stdout
    with child.stdin:
        pickle.dump(read, child.stdin, pickle.HIGHEST_PROTOCOL)
    while report := pickle.load(child.stdout):
        progress[0] = report
    return pickle.load(child.stdout)


def answer() -> None:
    """The child's side: it sends reports of progress, None, and then the result."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # whatever a library prints stays out of the pipe
    with suppress(BrokenPipeError, KeyboardInterrupt), pipe:  # the server has ended
        read = pickle.load(sys.stdin.buffer)
        with reporting_to(lambda share, stage: _send((share, stage), pipe)):
            try:
                result = read()
            except InputError as error:
                result = InputError(*error.args)
        _send(None, pipe)
        _send(result, pipe)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
