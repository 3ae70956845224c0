"""Processes that the server starts, and the values that pass through their pipes."""

import os
import pickle
import subprocess
import sys
from typing import IO, Any

import cloudpickle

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
