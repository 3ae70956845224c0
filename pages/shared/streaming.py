"""An experiment whose results appear as they arrive."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core import InputError
from ppc_core.scenarios.experiments import Experiment

SECONDS_OF_WORK, SECONDS_BETWEEN_RUNS = 0.6, 0.2


@dataclass
class Progress:
    experiment: str = ""
    done: int = 1
    stopped: bool = False


def stream(experiment: Experiment, draw: Callable[[Any], None]) -> None:
    """The page ends after the first job, which clears the last view. A fragment then does the rest, in short runs."""
    progress, total = state.note(Progress), len(experiment.jobs)
    if progress.experiment != experiment.key:
        progress.experiment, progress.done, progress.stopped = experiment.key, 1, False
    running = progress.done < total and not progress.stopped
    label, icon = ("Resume", ":material/play_arrow:") if progress.stopped else ("Stop", ":material/stop:")
    stopped = progress.stopped
    widgets.button(
        label, lambda: setattr(progress, "stopped", not stopped), icon=icon, key="stop", disabled=progress.done == total
    )
    drawn_before = False

    @st.fragment(run_every=SECONDS_BETWEEN_RUNS if running else None)
    def refine() -> None:
        nonlocal drawn_before
        if drawn_before and state.tab().actions:  # a click in here reruns only the fragment
            st.rerun()
        share = progress.done / total
        st.progress(share, "Finished" if share == 1 else f"{'Refining' if running else 'Stopped'}: {share:.0%}")
        with show.guarded():
            draw(experiment.result(progress.done))
        if running and drawn_before:
            _work(experiment, progress)
            if progress.done == total or progress.stopped:
                st.rerun()
        drawn_before = True

    refine()


def _work(experiment: Experiment, progress: Progress) -> None:
    """It ends early if a newer run has stopped the experiment, or started another."""
    key, until = experiment.key, time.monotonic() + SECONDS_OF_WORK
    for number in range(progress.done, len(experiment.jobs)):
        refused = False
        try:
            experiment.jobs[number]()
        except InputError:  # drawing the results says why
            refused = True
        if progress.experiment != key or progress.stopped:
            return
        progress.done, progress.stopped = number + 1, refused
        if refused or time.monotonic() > until:
            return
