"""The export view."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from pages.shared import hand_in, show, widgets
from ppc_core import Fit, Replicates, Report, to_csv
from ppc_core.export.brms.script import RScript, r_script
from ppc_core.export.brms.table import NotInR
from ppc_core.export.bundle import bundle
from ppc_core.export.conversion import convert
from ppc_core.export.csv import exported_draws, replicates_csv
from ppc_core.export.document import picture
from ppc_core.scenarios.children import Assistant
from ppc_core.scenarios.fields import CHART
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

Files = dict[str, tuple[str, Callable[[], bytes]]]  # by label: the file's name, and how to make it
SCRIPT_HEIGHT = 380  # pixels
PAINTER = Assistant()


def _convert(spec: dict[str, Any], form: str) -> bytes:
    """The library holds the interpreter for a second or more, which would stall every visitor."""
    return PAINTER.call(partial(convert, spec, form))


def button(label: str, name: str, make: Callable[[], bytes | str], primary: bool = False) -> None:
    """The file is made only when it is clicked."""
    st.download_button(
        label, make, name, on_click="ignore", icon=":material/download:", type="primary" if primary else "secondary"
    )


def draws_of(fit: Fit | None, replicates: Replicates, stem: str = "") -> Files:
    files: Files = {}
    if fit:
        files["Draws (CSV)"] = f"{stem}draws.csv", lambda: to_csv(fit.table())
    count = exported_draws(replicates)
    return files | {f"{count:,} replicates (CSV)": (f"{stem}replicates.csv", partial(replicates_csv, replicates))}


def in_r(scenario: Scenario) -> RScript | NotInR:
    try:
        return r_script(scenario.replicates(), scenario.led_checks(), f"{scenario.dataset.title}; {scenario.title}.")
    except NotInR as reason:
        return reason


def export(
    query: Query,
    report: Report,
    script: str,
    files: Files,
    caption: str,
    stem: str = "",
    script_files: Mapping[str, Callable[[], bytes]] | None = None,
    r: RScript | NotInR | None = None,
) -> None:
    """`caption` goes under a picture, and `stem` before a file's name. A script that reads files comes with them."""
    report = hand_in.applied(report)
    with st.container(horizontal=True):
        button("Report (HTML)", f"{stem}report.html", partial(report.html, _convert), primary=True)
        button("Results (CSV)", f"{stem}results.csv", partial(to_csv, report.results))
        for label, (name, make) in files.items():
            button(label, name, make)
        if script_files:
            button("Script (Python) and data", f"{stem}check.zip", partial(bundle, "check.py", script, script_files))
        else:
            button("Script (Python)", f"{stem}check.py", lambda: script)
        if isinstance(r, RScript):
            button("R code and data", f"{stem}check-r.zip", partial(bundle, "check.R", r.text, r.files))
    left, right = show.columns([1, 1])
    with left:
        titles = dict(enumerate(report.figures))
        place = min(query.whole(CHART), len(titles) - 1)
        drawn, reading = report.figures[titles[place]]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            widgets.menu(CHART, titles, place)
            for form in ("svg", "png"):
                make = partial(picture, drawn, form, caption=caption, convert=_convert)
                button(form.upper(), f"{stem}chart.{form}", make)
        show.figure(drawn, reading)
    with right:
        _scripts(script, r)


def _scripts(script: str, r: RScript | NotInR | None) -> None:
    if r is None:
        show.heading("The script")
        st.code(script, height=SCRIPT_HEIGHT, wrap_lines=True)
        return
    python_tab, r_tab = st.tabs(["The script in Python", "In R"])
    python_tab.code(script, height=SCRIPT_HEIGHT, wrap_lines=True)
    with r_tab:
        if isinstance(r, NotInR):
            show.notice(f"There is no R script. {r}")
            return
        if r.differences:
            show.notice(" ".join(["It differs from this page.", *r.differences]))
        st.code(r.text, "r", height=SCRIPT_HEIGHT, wrap_lines=True)
