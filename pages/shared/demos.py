"""The lecture demos: stepping through the method, plug-in against posterior predictive, and the line-up."""

import time
from dataclasses import replace

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core import InputError
from ppc_core.plots import demos
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.workload import remember

SECONDS_A_STEP = 0.5


def step_through(scenario: Scenario, query: Query) -> None:
    x = scenario.columns.x
    steps = remember(
        ("steps", scenario.key, scenario.statistic, x),
        lambda: demos.Steps.of(scenario.replicates(), scenario.check(), x),
    )
    if not len(steps):
        raise InputError(scenario.check().sentence)
    session, linked = st.session_state, min(query.number("step", 1, 1, demos.MOST_STEPS), len(steps))
    # Playback counts in the session: a URL for every frame would flood the browser's history.
    if not session.get("playing") or session.get("playing_for") != repr(scenario):
        session.update(step=linked, playing=False, playing_for=repr(scenario))

    def go(step: int, playing: bool = False) -> None:
        session.update(playing=playing, shown=None, step=step, ticked=time.monotonic())
        state.change(step=min(step, len(steps)))

    with st.container(horizontal=True):
        done = session["step"] >= len(steps)
        st.button(
            "Step", icon=":material/skip_next:", type="primary", disabled=done, on_click=lambda: go(session["step"] + 1)
        )
        if session["playing"]:
            st.button("Pause", icon=":material/pause:", key="play", on_click=lambda: go(session["step"]))
        else:
            st.button(
                "Play",
                icon=":material/play_arrow:",
                key="play",
                disabled=done,
                on_click=lambda: go(session["step"], True),
            )
        st.button("Add 25", icon=":material/fast_forward:", disabled=done, on_click=lambda: go(session["step"] + 25))
        st.button("Reset", icon=":material/replay:", on_click=lambda: go(1))

    @st.fragment(run_every=SECONDS_A_STEP if session["playing"] else None)
    def frame() -> None:
        if session["playing"] and time.monotonic() - session["ticked"] > SECONDS_A_STEP / 2:
            session.update(step=session["step"] + 1, shown=None, ticked=time.monotonic())
            if session["step"] >= len(steps):
                go(len(steps))
                st.rerun()
        _panels(steps, min(session["step"], len(steps)), scenario.source)

    frame()


def _panels(steps: demos.Steps, step: int, source: str) -> None:
    shown = min(st.session_state.get("shown") or step, step)
    first, second, third = st.columns([2.4, 3.6, 4], gap="medium")
    with first:
        show.heading("1. Draw parameters")
        if steps.parameters:
            show.figure(steps.parameter_figure(shown), height=330)
        show.lead(f"Draw {shown} from the {'prior' if source == 'prior' else 'posterior'}")
    with second:
        show.heading("2. Simulate a data set from them")
        data = steps.data_figure(shown)
        show.figure(replace(data, note=""), height=330)
        show.lead(steps.comparison(shown))
        show.small(data.note, essential=True)
    with third:
        show.heading("3. Add its statistic to the pile")
        tiles = steps.histogram_figure(step, shown)
        show.figure(tiles, height=330, key="tiles", on_pick=lambda tile: st.session_state.update(shown=tile))
        show.heading(steps.running_p(step))
        show.small(f"Click a tile to see its replicate. All {steps.found.defined:,} draws give {steps.found.p_text}.")


def plug_in(scenario: Scenario, query: Query) -> None:
    cases = {"One new observation": "y[1]", "The mean of a new data set": "mean"}
    if scenario.statistic.key != "mean":
        cases[scenario.statistic.label + " "] = scenario.stat
    for place, (title, stat) in zip(st.columns(len(cases), gap="medium"), cases.items(), strict=True):
        with place:
            posterior, fixed = (
                replace(scenario, stat=stat, source=source).check() for source in ("posterior", "plug_in")
            )
            if stat == "y[1]":
                design = scenario.model().design
                posterior = replace(
                    posterior,
                    statistic=replace(posterior.statistic, label=f"{design.name}, as for row 1"),
                    units=design.units.get(design.name, ""),
                )
            show.heading(title)
            show.with_result(demos.plug_in.figure(posterior, fixed), share=1 / len(cases))
    show.small(
        demos.plug_in.reading,
        "Change the sample size, and see which gaps close.",
    )


def line_up(scenario: Scenario, query: Query) -> None:
    turn, guess = query.number("round", 1, 1, 10**6), query.number("guess", 0, 0, demos.LINE_UP_PANELS)
    reveal, real = bool(query.text("reveal")), demos.hiding_place(turn)
    x = scenario.columns.x if scenario.replicates().design.kind != "binary" or scenario.dataset.ordered else ""
    shapes = {"scatter": "Scatter plots"} if x else {}
    shape = query.choice("shape", shapes | {"histogram": "Histograms"})
    with st.container(horizontal=True, vertical_alignment="center"):
        panels = {0: "Which is real?"} | {panel: f"Panel {panel}" for panel in range(1, demos.LINE_UP_PANELS + 1)}
        widgets.menu("Your pick", "guess", panels, guess, label_visibility="collapsed", width=190, disabled=reveal)
        if reveal:
            widgets.action("Shuffle", {"round": turn + 1, "guess": None, "reveal": None}, icon=":material/shuffle:")
        else:
            widgets.action("Reveal", {"reveal": 1}, icon=":material/visibility:", type="primary")
        if shapes:
            widgets.buttons(
                "Panels", "shape", shapes | {"histogram": "Histograms"}, shape, label_visibility="collapsed"
            )
        if reveal:
            outcome = (
                f" You found it; by luck that happens once in {demos.LINE_UP_PANELS}."
                if guess == real
                else " Your pick was a replicate."
            )
            show.lead(f"The real data are in panel {real}." + outcome * bool(guess))
    drawn = scenario.figure(demos.line_up, x=x if shape == "scatter" else None, round_number=turn, reveal=reveal)
    show.figure(drawn, demos.line_up.reading, 0.97)
