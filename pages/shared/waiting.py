"""Slow work shows its progress, and can be stopped."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from pages.shared import browser, show, state, widgets
from ppc_core.scenarios import workload
from ppc_core.scenarios.fields import DATA
from ppc_core.scenarios.sources import OWN_DATASETS

QUIET_SECONDS, SECONDS_BETWEEN_REPORTS = 0.5, 0.15


class Stopped(BaseException):
    """Like Ctrl-C, it passes by the code that handles errors."""


@dataclass
class Patience:
    has_ended: bool = False


def _set_patience(has_ended: bool) -> None:
    state.screen_note(Patience).has_ended = has_ended


class Bar:
    """The place of the progress bar and its button."""

    def __init__(self) -> None:
        browser.mount("halted", "halted", None, lambda _: None)
        with st.container(key="progress", horizontal=True, vertical_alignment="center"):
            self._bar, self._button = st.empty(), st.empty()
        self._has_button = False
        self._next_report = time.monotonic() + QUIET_SECONDS

    def _report(self, share: float, stage: str) -> None:
        # Any use of the session is where Streamlit ends a run that a newer click has outdated.
        has_ended = state.screen_note(Patience).has_ended
        if time.monotonic() < self._next_report:
            return
        if has_ended:
            raise Stopped
        self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
        self._bar.progress(min(share, 1.0), stage)
        if not self._has_button:
            self._has_button = True
            with self._button:
                widgets.button("Stop", lambda: _set_patience(True), key="stop-work")

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Stop runs the page again, for as far as it gets without a wait. So the controls stay, to ask for less."""
        unheard = workload.listener.set(self._report)
        try:
            yield
        except Stopped:
            show.notice("Stopped before the results were ready. Change something, go Back, or go on.")
            if state.visit().page != "your_data" and state.visit().link.get(DATA.key) in OWN_DATASETS:
                widgets.action("Show an example instead", {DATA: None})  # the controls wait for the file to be read
            self._bar.progress(0, "Stopped")
            with self._button:
                widgets.button("Go on", lambda: _set_patience(False), key="resume-work")
        else:
            self._bar.empty()
            self._button.empty()
        finally:
            workload.listener.reset(unheard)  # a fragment may run on in this thread, and cannot reach the bar
