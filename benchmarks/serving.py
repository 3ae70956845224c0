"""A server on loopback and a browser to drive it, for benchmarks and browser tests."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHART = "[data-testid=stVegaLiteChart]"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)


@contextmanager
def server(*arguments, port=0):
    """Gives the address and the process."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "ppc_core.launcher", "--server.headless=true", f"--server.port={port}"]
    with subprocess.Popen([*command, *arguments], cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(1200):
                with suppress(OSError):
                    urllib.request.urlopen(f"http://127.0.0.1:{port}/_stcore/health", timeout=1).close()
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", process
        finally:
            process.kill()


def settle(page):
    """Wait until the script has run and stays at rest."""
    at_rest = "[data-testid=stApp][data-test-script-state=notRunning]"
    while True:
        page.wait_for_selector(at_rest, timeout=120_000)
        page.wait_for_timeout(250)
        if page.locator(at_rest).count():
            return


def open_option(page, menu, option):
    """Open a menu and give the option, ready to click."""
    box = page.get_by_role("combobox", name=menu).first
    box.click()
    box.fill(option)
    return page.get_by_role("option", name=option, exact=True)
