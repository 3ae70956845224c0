"""The `ppc-explorer` command. Its arguments go to `streamlit run`."""

import sys
from importlib import import_module
from pathlib import Path
from threading import Thread

from streamlit.web import cli


def main() -> None:
    package = Path(__file__).parent
    # A wheel carries the dashboard inside the package; a checkout has it alongside.
    app = package / "dashboard" / "app.py" if (package / "dashboard").is_dir() else package.parent / "app.py"
    # Run as a script, this file starts before the library has loaded, which then loads while the browser opens.
    Thread(target=import_module, args=["ppc_core"], daemon=True).start()
    cli.main(["run", str(app), *sys.argv[1:]], prog_name="ppc-explorer")


if __name__ == "__main__":
    main()
