"""The `ppc-explorer` command."""

import argparse
import re
import sys
import threading
import time
from collections.abc import Sequence
from importlib.metadata import version

from streamlit import config, runtime
from streamlit.web import cli
from streamlit.web.server.server_util import get_url

from ppc_core.errors import InputError
from ppc_core.scenarios.openings import Opening, opening_of_file
from ppc_core.serving import APP, LARGEST_PORT, open_browser

COMMAND = "ppc-explorer"
STREAMLIT_FLAG = re.compile(r"--\w+(\.\w+)+(?P<value>=.*)?", re.DOTALL)  # each has a dot, and takes a value
SECONDS_BETWEEN_LOOKS = 0.05


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > LARGEST_PORT:
        raise argparse.ArgumentTypeError(f"{text} is no port. Give a whole number up to {LARGEST_PORT}.")
    return int(text)


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        COMMAND,
        description="Posterior predictive checks, live in the browser.",
        epilog="Streamlit's flags work too, as in --server.headless true, which opens no browser. "
        "`streamlit run --help` lists them.",
    )
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="open on a table (CSV, Excel, R, Stata, SPSS, Parquet), a FROC study or ArviZ netCDF",
    )
    parser.add_argument("--port", type=_port, help="listen on this port (default: the first free one from 8501)")
    parser.add_argument("--version", action="version", version=f"PPC Explorer {version('ppc-explorer')}")
    return parser


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """Ours, and Streamlit's. Left to itself, argparse would take the value of an unknown flag for the file."""
    ours, theirs = [], []
    remaining = iter(arguments)
    for argument in remaining:
        flag = STREAMLIT_FLAG.fullmatch(argument)
        if not flag:
            ours.append(argument)
            continue
        theirs.append(argument)
        if not flag["value"] and (value := next(remaining, None)) is not None:
            theirs.append(value)
    return ours, theirs


def _announce(opening: Opening, with_browser: bool) -> None:
    """Waits for the server, since only then is its port known."""
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        time.sleep(SECONDS_BETWEEN_LOOKS)
    url = opening.url(get_url(config.get_option("browser.serverAddress")))
    print(f"\n  {opening.invitation}\n\n  {url}\n", flush=True)
    if with_browser:
        open_browser(url)


def _open_on(opening: Opening, flags: list[str]) -> list[str]:
    """The flags that keep Streamlit from announcing its own address, at which the data do not show."""
    asked = cli.main_run.make_context(COMMAND, list(flags), resilient_parsing=True).params
    opening.hand_over()
    threading.Thread(target=_announce, args=[opening, not asked["server_headless"]], daemon=True).start()
    return ["--server.headless=true", "--logger.hideWelcomeMessage=true"]


def main() -> None:
    ours, flags = split_arguments(sys.argv[1:])
    options = command_line().parse_args(ours)
    if options.port is not None:
        flags.append(f"--server.port={options.port}")
    try:
        if options.file is not None:
            flags += _open_on(opening_of_file(options.file), flags)
    except InputError as error:
        sys.exit(f"{COMMAND}: {error}")
    cli.main(["run", str(APP), *flags], prog_name=COMMAND)


if __name__ == "__main__":
    main()
