"""The export view."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from pages.shared import show
from ppc_core import Fit, Replicates, Report, to_csv
from ppc_core.export.csv import exported_draws, replicates_csv
from ppc_core.export.report import picture


def button(label: str, name: str, make: Callable[[], bytes | str], primary: bool = False) -> None:
    """The file is made only when it is clicked."""
    st.download_button(
        label, make, name, on_click="ignore", icon=":material/download:", type="primary" if primary else "secondary"
    )


def draws_of(fit: Fit | None, replicates: Replicates, stem: str = "") -> dict[str, tuple[str, Callable[[], bytes]]]:
    files: dict[str, tuple[str, Callable[[], bytes]]] = (
        {"Draws (CSV)": (f"{stem}draws.csv", lambda: to_csv(fit.table()))} if fit else {}
    )
    return files | {
        f"{exported_draws(replicates):,} replicates (CSV)": (
            f"{stem}replicates.csv",
            partial(replicates_csv, replicates),
        )
    }


def export(report: Report, script: str, files: Mapping[str, tuple[str, Callable[[], bytes]]]) -> None:
    with st.container(horizontal=True):
        button("Report (HTML)", "report.html", report.html, primary=True)
        button("Results (CSV)", "results.csv", partial(to_csv, report.results))
        for label, (name, make) in files.items():
            button(label, name, make)
    left, right = st.columns(2, gap="large")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            drawn, reading = report.figures[st.selectbox("Chart for a slide", list(report.figures))]
            for form in ("svg", "png"):
                button(form.upper(), f"chart.{form}", partial(picture, drawn, form))
        show.figure(drawn, reading, 0.48)
    with right:
        show.heading("Show the code")
        st.code(script, height=380, wrap_lines=True)
