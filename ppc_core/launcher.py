"""The `ppc-explorer` command."""

import argparse
import re
import shlex
import sys
import threading
import time
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from streamlit import config, net_util, runtime
from streamlit.web import cli
from streamlit.web.server.server_util import get_url

from ppc_core.errors import InputError
from ppc_core.serving import APP, LARGEST_PORT, open_browser
from ppc_core.serving.network import EVERYWHERE, address_for_others
from ppc_core.serving.warming import warm_up

if TYPE_CHECKING:  # what loads NumPy is imported only where it is needed, so that the server starts at once
    from ppc_core.scenarios.openings import Opening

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
    parser.add_argument("--course", type=Path, metavar="FOLDER", help="add a lecturer's data, lessons and demo")
    parser.add_argument("--new-course", type=Path, metavar="FOLDER", help="write a small course to start from")
    parser.add_argument("--network", action="store_true", help="let others on this network in, with no login")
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


def _wait_for_server() -> None:
    while not runtime.exists() or runtime.get_instance().state is runtime.RuntimeState.INITIAL:
        time.sleep(SECONDS_BETWEEN_LOOKS)


def _warm_up_once_serving(for_a_class: bool) -> None:
    _wait_for_server()
    warm_up(for_a_class)


def _address() -> str:
    _wait_for_server()  # only then is its port known
    return get_url(config.get_option("browser.serverAddress"))


def _for_students(address: str) -> str:
    public = address_for_others(address, config.get_option("server.address"), net_util.get_internal_ip)
    if not public:
        return "No other device can reach the app: this computer has no address on a network."
    return f"Anyone on this network can use it, with no login. Give your students this address:\n\n  {public}"


def _announce(opening: "Opening | None", is_on_network: bool, with_browser: bool) -> None:
    address = _address()
    url = opening.url(address) if opening else address
    paragraphs = [opening.invitation if opening else "PPC Explorer runs at this address:", url]
    if is_on_network:
        paragraphs.append(_for_students(address))
    print("".join(f"\n  {each}\n" for each in paragraphs), flush=True)
    if with_browser:
        open_browser(url)


def _announcing(opening: "Opening | None", is_on_network: bool, flags: list[str]) -> list[str]:
    """The flags that keep Streamlit from announcing its own address, which has no data and is not the students'."""
    asked = cli.main_run.make_context(COMMAND, list(flags), resilient_parsing=True).params
    threading.Thread(target=_announce, args=[opening, is_on_network, not asked["server_headless"]], daemon=True).start()
    return ["--server.headless=true", "--logger.hideWelcomeMessage=true"]


def _start(options: argparse.Namespace, flags: list[str]) -> None:
    if options.course is not None:
        from ppc_core.course.folder import add_course

        add_course(options.course)
    opening = None
    if options.file is not None:
        from ppc_core.scenarios.openings import opening_of_file

        opening = opening_of_file(options.file)
        opening.hand_over()
    threading.Thread(target=_warm_up_once_serving, args=[options.network], daemon=True).start()
    if options.port is not None:
        flags = [*flags, f"--server.port={options.port}"]
    if options.network:
        flags = [f"--server.address={EVERYWHERE}", *flags]  # first, so that an address of the user's own wins
    if opening or options.network:
        flags = [*flags, *_announcing(opening, options.network, flags)]
    cli.main(["run", str(APP), *flags], prog_name=COMMAND)


def main() -> None:
    ours, flags = split_arguments(sys.argv[1:])
    options = command_line().parse_args(ours)
    try:
        if options.new_course is None:
            _start(options, flags)
        else:
            from ppc_core.course.folder import write_template

            write_template(options.new_course)
            print(
                f"Wrote a small course. Edit its files, and start with: --course {shlex.quote(str(options.new_course))}"
            )
    except InputError as error:
        sys.exit(f"{COMMAND}: {error}")


if __name__ == "__main__":
    main()
