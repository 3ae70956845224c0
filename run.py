"""`python run.py` starts the app and `python run.py test` runs the tests, in a virtual environment made on first
use."""

import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("PPC Explorer needs Python 3.11 or later.")

root = Path(__file__).resolve().parent
python = root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
testing = sys.argv[1:2] == ["test"]
wanted = (root / "pyproject.toml").read_bytes()
installed = root / ".venv" / ("installed-tests" if testing else "installed-app")

try:
    if not installed.exists() or installed.read_bytes() != wanted:
        print("Installing into .venv; this takes a minute, once.", flush=True)
        if not python.exists():
            venv.create(root / ".venv", with_pip=True, symlinks=os.name != "nt")
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "-e", ".[test]" if testing else "."], cwd=root, check=True
        )
        installed.write_bytes(wanted)
    command = ["pytest", *sys.argv[2:]] if testing else ["ppc_core.launcher", *sys.argv[1:]]
    sys.exit(subprocess.call([python, "-m", *command], cwd=root))
except subprocess.CalledProcessError:
    sys.exit("The installation failed: see the messages above. To start afresh, delete the folder .venv.")
except KeyboardInterrupt:
    sys.exit(130)
