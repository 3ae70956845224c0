"""The process behind `explore`. It answers with its port, reads what to show, and lives until its input closes.

It runs as a file and imports the rest late, so that it holds the port within milliseconds. A browser that comes before
the app is ready simply waits.
"""

import os
import pickle
import socket
import sys
import threading
from typing import BinaryIO

LOOPBACK = "127.0.0.1"
OPTIONS = {"logger.level": "warning", "server.baseUrlPath": ""}  # whatever the user's own Streamlit settings say


def _end_with(parent: BinaryIO) -> None:
    """The system closes the pipe however the parent ends, even if it is killed."""
    parent.read()
    os._exit(0)


def _receive(parent: BinaryIO) -> None:
    """The parent waits until its message is read, so the slow imports that unpack it come after."""
    sys.path[:], message = pickle.load(parent)
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()
    pickle.loads(message).hand_over()


def _serve(listener: socket.socket) -> None:
    import streamlit as st
    import uvicorn
    from streamlit import config

    from ppc_core.serving import APP

    sys.path.insert(0, str(APP.parent))  # for its pages
    app = st.App(APP)
    for option, value in OPTIONS.items():
        config.set_option(option, value)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ws_per_message_deflate=False)).run([listener])


def main() -> None:
    try:
        listener = socket.create_server((LOOPBACK, int(sys.argv[1])))
    except OSError as error:
        print(os.strerror(error.errno or 0))
        return
    print(listener.getsockname()[1], flush=True)
    # Nobody reads the output from now on, and a model's own functions must not read the parent's pipe.
    parent = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (sys.stdin, sys.stdout):
        os.dup2(nowhere, stream.fileno())
    _receive(parent)
    _serve(listener)


if __name__ == "__main__":
    main()
