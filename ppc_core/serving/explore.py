"""`explore`: the app on an object from a notebook or a script, served by a process of its own.

Inside the caller's, Streamlit would take over its signals, warnings and BLAS threads, and could start only once.
"""

import atexit
import pickle
import subprocess
import sys
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any, Self

import pandas as pd
from numpy.typing import ArrayLike

from ppc_core.errors import InputError
from ppc_core.fitting import checked_count
from ppc_core.serving import LARGEST_PORT, open_browser

SERVER = Path(__file__).with_name("server.py")


class Explorer:
    """A running app. It stops with `stop()`, at the end of a `with` block, or with this Python."""

    def __init__(self, process: "subprocess.Popen[bytes]", url: str) -> None:
        self._process, self.url = process, url
        atexit.register(self.stop)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        _end(self._process)
        atexit.unregister(self.stop)

    def wait(self) -> None:
        """Keeps a script alive, and the app with it, until Ctrl-C."""
        with suppress(KeyboardInterrupt):
            while self.is_running:
                with suppress(subprocess.TimeoutExpired):  # on Windows, an endless wait would not hear Ctrl-C
                    self._process.wait(timeout=1)
        self.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"PPC Explorer at {self.url}" if self.is_running else "PPC Explorer, stopped"

    def _repr_html_(self) -> str:
        link = f'<a href="{escape(self.url)}" target="_blank" rel="noopener">Open PPC Explorer</a>'
        return link if self.is_running else repr(self)


def explore(
    subject: Any,
    y: ArrayLike | str | None = None,
    variable: str | None = None,
    data: pd.DataFrame | None = None,
    *,
    ordered: bool = False,
    port: int | None = None,
    browser: bool = True,
) -> Explorer:
    """Open the app on a fit, a model, replicates, a table, a FROC study, a file, or draws from ArviZ or CmdStanPy.

    It prints the address and returns at once. The app has a copy of `subject`, and listens on this computer only, by
    default on any free `port`. `y`, `variable` and `data` are for draws, as in `read_draws`. `ordered` says that the
    rows are a sequence.
    """
    from ppc_core.scenarios.openings import opening_of  # it brings in all that the pages need

    opening = opening_of(subject, y, variable, data, ordered)
    message = _packed(opening)
    process, port = _start(0 if port is None else checked_count("port", port, LARGEST_PORT, least=0))
    try:
        assert process.stdin
        pickle.dump((sys.path, message), process.stdin)
        process.stdin.flush()
    except BaseException:  # such as Ctrl-C, which must not leave a server without a handle
        _end(process)
        raise
    explorer = Explorer(process, opening.url(f"http://127.0.0.1:{port}"))
    print(opening.invitation, explorer.url, sep="\n", flush=True)
    if browser:
        open_browser(explorer.url)
    return explorer


def _packed(opening: object) -> bytes:
    """cloudpickle can send lambdas, and functions that a notebook defined."""
    import cloudpickle

    try:
        return cloudpickle.dumps(opening)
    except (pickle.PicklingError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"This cannot be copied to the app: {error}. A custom model's functions must not use open files, "
            "connections, locks or the like. Its replicates need none: pass Replicates(fit.y, fit.replicate().y_rep)."
        ) from error


def _start(port: int) -> tuple["subprocess.Popen[bytes]", int]:
    """The server, and the port that it holds. It is in a group of its own, so that interrupting a cell spares it."""
    process = subprocess.Popen(
        [sys.executable, "-P", SERVER, str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
    )
    assert process.stdout
    with process.stdout:
        answer = process.stdout.readline().decode(errors="replace").strip()
    if not answer.isdecimal():
        _end(process)
        raise InputError(f"The app cannot listen on port {port}: {answer}. Choose another port, or leave it out.")
    return process, int(answer)


def _end(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    with suppress(OSError):  # it has ended already
        process.stdin.close()
    process.kill()
    process.wait()
