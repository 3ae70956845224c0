"""An experiment whose results appear as they arrive."""

import time
from collections.abc import Callable
from typing import Any

import streamlit as st

from ppc_core.scenarios.experiments import Experiment

SECONDS_BETWEEN_DRAWINGS = 0.6


def stream(experiment: Experiment, draw: Callable[[Any], None]) -> None:
    """Any click ends this run of the script. Finished jobs are cached, so the next run resumes where it stopped."""
    session, key, total = st.session_state, repr(experiment.key), len(experiment.jobs)
    if session.get("experiment") != key:
        session.update(experiment=key, jobs_done=1, stopped=False)
    results = [experiment.job(number) for number in range(session["jobs_done"])]
    stopped, running = session["stopped"], len(results) < total
    with st.container(horizontal=True, vertical_alignment="center"):
        label, icon = ("Resume", ":material/play_arrow:") if stopped else ("Stop", ":material/stop:")
        st.button(
            label, icon=icon, key="stop", disabled=not running, on_click=lambda: session.update(stopped=not stopped)
        )
        st.progress(
            len(results) / total,
            "Finished" if not running else f"{'Stopped' if stopped else 'Refining'}: {len(results) / total:.0%}",
        )
    draw(experiment.combine(results))
    if running and not stopped:
        until = time.monotonic() + SECONDS_BETWEEN_DRAWINGS
        while session["jobs_done"] < total and time.monotonic() < until:
            experiment.job(done := session["jobs_done"])
            session["jobs_done"] = done + 1
        st.rerun()
