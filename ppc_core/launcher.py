"""The `ppc-explorer` command. Its arguments go to `streamlit run`."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    package = Path(__file__).parent
    # A wheel carries the dashboard inside the package; a checkout has it alongside.
    app = package / "dashboard" / "app.py" if (package / "dashboard").is_dir() else package.parent / "app.py"
    cli.main(["run", str(app), *sys.argv[1:]], prog_name="ppc-explorer")


if __name__ == "__main__":
    main()
