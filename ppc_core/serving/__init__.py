"""What the `ppc-explorer` command and `explore` both need in order to start the app."""

import os
import sys
import threading
import webbrowser
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the dashboard inside the package; a checkout has it alongside.
APP = PACKAGE / "dashboard" / "app.py" if (PACKAGE / "dashboard").is_dir() else PACKAGE.parent / "app.py"
LARGEST_PORT = 65535


def open_browser(url: str) -> None:
    """Not without a display, where Python would start a text browser in the terminal."""
    if sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))):
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers block
