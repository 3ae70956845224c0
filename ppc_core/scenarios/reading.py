"""Reading uploads without holding up other visitors.

A large file is read in a process of its own. There the libraries' long calls cannot block the server's interpreter, a
stop ends them at once, and the memory that they needed goes back to the system.
"""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from ppc_core.errors import InputError
from ppc_core.progress import report_progress, reporting_to
from ppc_core.readers.files import R_FILES, TEXT_FILES, WORKBOOKS, File
from ppc_core.scenarios.children import DEATHS, receive, send, start
from ppc_core.scenarios.workload import TURNS

Result = TypeVar("Result")
# Smaller files take less time than a new process needs to start.
LARGE_BYTES = 5_000_000
LARGE_PACKED_BYTES = 300_000  # for workbooks and R's files, which are slow for their size
SECONDS_BETWEEN_REPORTS = 0.1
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
    with start(__name__) as child, ThreadPoolExecutor(1) as thread:
        try:
            reply = thread.submit(_ask, child, read, progress)
            while not wait([reply], SECONDS_BETWEEN_REPORTS).done:
                report_progress(*progress[0])
        finally:
            child.kill()
    try:
        result = reply.result()
    except DEATHS:
        raise InputError(f"Reading {label} broke off. The server may be short of memory: try a smaller file.") from None
    if isinstance(result, InputError):
        raise result
    return result


def _ask(child: subprocess.Popen[bytes], read: Callable[[], object], progress: list[tuple[float, str]]) -> Any:
    """The child's result. Until it comes, `progress` holds the last report."""
    assert child.stdin
    with child.stdin:
        send(read, child.stdin)
    while report := receive(child.stdout):
        progress[0] = report
    return receive(child.stdout)


def _answer() -> None:
    """The child's side: it sends reports of progress, None, and then the result."""
    pipe = sys.stdout.buffer
    with suppress(BrokenPipeError), reporting_to(lambda share, stage: send((share, stage), pipe)):
        try:
            result = receive(sys.stdin.buffer)()
        except InputError as error:
            result = InputError(*error.args)
        send(None, pipe)
        send(result, pipe)


if __name__ == "__main__":
    _answer()
