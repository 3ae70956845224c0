"""Processes that the server starts, and the values that pass through their pipes."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, TypeVar

import cloudpickle

Result = TypeVar("Result")
NICENESS = 5
DEATHS = (OSError, EOFError, pickle.UnpicklingError)  # how a pipe fails when the process at its other end has died


def start(module: str) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-W", "ignore", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        process_group=0,  # so that Ctrl-C reaches only the server
    )


def send(value: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    cloudpickle.dump(value, pipe)
    pipe.flush()


def receive(pipe: IO[bytes] | None) -> Any:
    assert pipe
    return pickle.load(pipe)


class Assistant:
    """A process that calls functions, one at a time. It starts on first use, and ends when the server does.

    The server goes first at the processor, so that quick clicks stay instant.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def call(self, function: Callable[[], Result]) -> Result:
        """Raises one of DEATHS if the function fails. The next call then gets a new process."""
        with self._lock:
            if not self._process:
                self._process = start(__name__)
                if sys.platform != "win32":
                    os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + NICENESS)
            try:
                send(function, self._process.stdin)
                return receive(self._process.stdout)
            except BaseException:
                self._process.kill()
                self._process.wait()
                self._process = None
                raise


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        while True:
            send(receive(sys.stdin.buffer)(), sys.stdout.buffer)
