"""`python run.py` starts the app and `python run.py test` runs the tests, in a virtual environment made on first
use. Other arguments go to the `ppc-explorer` command: see `python run.py --help`."""

import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("PPC Explorer needs Python 3.11 or later.")

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UNFINISHED = ROOT / ".venv-unfinished"  # it exists from the environment's creation until the first install is done
INTERRUPTED = 130  # the shell's status for Ctrl-C


def install(target: str) -> None:
    print("Installing into .venv; this takes a minute, once.", flush=True)
    was_cut_short = UNFINISHED.exists()
    if was_cut_short or not PYTHON.exists():
        UNFINISHED.touch()
        venv.create(ENVIRONMENT, clear=was_cut_short, symlinks=os.name != "nt")
    if subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode:
        subprocess.run([PYTHON, "-m", "ensurepip", "--default-pip"], stdout=subprocess.DEVNULL, check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", target], cwd=ROOT, check=True)
    UNFINISHED.unlink(missing_ok=True)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    wanted = (ROOT / "pyproject.toml").read_bytes()
    installed = ENVIRONMENT / ("installed-tests" if testing else "installed-app")
    if UNFINISHED.exists() or not PYTHON.exists() or not installed.exists() or installed.read_bytes() != wanted:
        install(".[test]" if testing else ".")
        installed.write_bytes(wanted)
    if testing:
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    # A file's name counts from the user's folder. -P keeps that folder's modules from hiding libraries.
    return subprocess.call([PYTHON, "-P", "-m", "ppc_core.launcher", *arguments])


try:
    sys.exit(main(sys.argv[1:]))
except subprocess.CalledProcessError as error:
    if "ensurepip" in error.cmd:
        sys.exit("This Python cannot give an environment pip. On Debian or Ubuntu, install python3-venv.")
    sys.exit("The installation failed: see the messages above. To start afresh, delete the folder .venv.")
except KeyboardInterrupt:
    sys.exit(INTERRUPTED)
