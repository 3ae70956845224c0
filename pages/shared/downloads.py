"""The export view."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.shared import show, widgets
from ppc_core import Fit, Replicates, Report, to_csv
from ppc_core.export.csv import exported_draws, replicates_csv
from ppc_core.export.document import picture
from ppc_core.scenarios.fields import CHART
from ppc_core.scenarios.query import Query

Files = dict[str, tuple[str, Callable[[], bytes]]]  # by label: the file's name, and how to make it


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


def export(query: Query, report: Report, script: str, files: Files, caption: str, stem: str = "") -> None:
    """`caption` goes under a picture, and `stem` before a file's name."""
    with st.container(horizontal=True):
        button("Report (HTML)", f"{stem}report.html", report.html, primary=True)
        button("Results (CSV)", f"{stem}results.csv", partial(to_csv, report.results))
        for label, (name, make) in files.items():
            button(label, name, make)
        button("Script (Python)", f"{stem}check.py", lambda: script)
    left, right = show.columns([1, 1])
    with left:
        titles = dict(enumerate(report.figures))
        place = min(query.whole(CHART), len(titles) - 1)
        drawn, reading = report.figures[titles[place]]
        with st.container(horizontal=True, vertical_alignment="bottom"):
            widgets.menu(CHART, titles, place)
            for form in ("svg", "png"):
                button(form.upper(), f"{stem}chart.{form}", partial(picture, drawn, form, caption=caption))
        show.figure(drawn, reading)
    with right:
        show.heading("The script")
        st.code(script, height=380, wrap_lines=True)
