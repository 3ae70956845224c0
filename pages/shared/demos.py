"""The lecture demos: stepping through the method, plug-in against posterior predictive, and the line-up."""

import random
import time
from dataclasses import dataclass, field, replace

import streamlit as st

from pages.shared import show, state, voting, widgets
from ppc_core import InputError
from ppc_core.models.support import Support
from ppc_core.plots import Figure, demos
from ppc_core.scenarios.fields import GUESS, LARGEST_NUMBER, REVEAL, ROUND, SHAPE, STEP
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

SECONDS_A_STEP = 0.5
LONG_STRIDE = 25
PROJECTOR_SHARE = 0.85
SIX_PANELS_WIDE = 900  # pixels
SHAPES = {"scatter": "Scatter plots", "histogram": "Histograms"}


@dataclass
class Playback:
    """It counts outside the link: an address for every frame would flood the browser's history."""

    ahead: int = 0  # of the link's step
    playing: bool = False
    ticked: float = 0.0
    clicked: int = 0  # the step whose tile was clicked


@dataclass
class Dealer:
    """Hides the real data in another panel for each visitor, and for each data set and model."""

    seed: float = field(default_factory=random.random)

    def round_for(self, scenario: Scenario) -> int:
        return random.Random(repr((self.seed, scenario.simulation))).randint(1, LARGEST_NUMBER)


def _height(usual: int) -> int:
    """A projector's large controls leave less room."""
    return int(PROJECTOR_SHARE * usual) if state.projecting() else usual


def step_through(scenario: Scenario, query: Query) -> None:
    steps = scenario.simulation.steps(scenario.statistic, scenario.columns.x)
    if not len(steps):
        raise InputError(scenario.check().sentence)
    playback, linked = state.screen_note(Playback), query.whole(STEP)

    def step() -> int:
        return min(linked + playback.ahead, len(steps))

    def go_on(stride: int) -> None:
        stop_at(int(state.visit().query().whole(STEP)) + playback.ahead + stride)

    def stop_at(number: int) -> None:
        playback.ahead, playback.playing, playback.clicked = 0, False, 0
        state.change({STEP: min(number, len(steps))})

    def play() -> None:
        playback.playing, playback.ticked = True, time.monotonic()

    with st.container(horizontal=True):
        done = step() == len(steps)
        widgets.button("Step", lambda: go_on(1), icon=":material/skip_next:", type="primary", disabled=done)
        if playback.playing:
            widgets.button("Pause", lambda: go_on(0), icon=":material/pause:", key="play")
        else:
            widgets.button("Play", play, icon=":material/play_arrow:", key="play", disabled=done)
        widgets.button(f"Add {LONG_STRIDE}", lambda: go_on(LONG_STRIDE), icon=":material/fast_forward:", disabled=done)
        widgets.button("Reset", lambda: stop_at(1), icon=":material/replay:")

    @st.fragment(run_every=SECONDS_A_STEP if playback.playing else None)
    def frame() -> None:
        if playback.playing and time.monotonic() - playback.ticked > SECONDS_A_STEP / 2:
            playback.ahead, playback.clicked, playback.ticked = playback.ahead + 1, 0, time.monotonic()
            if step() == len(steps):
                state.queued(lambda: go_on(0))()
                st.rerun()
        _panels(steps, step(), playback)

    frame()


def _panels(steps: demos.Steps, step: int, playback: Playback) -> None:
    shown, found = min(playback.clicked or step, step), steps.found
    first, second, third = show.columns([2.4, 3.6, 4])
    with first:
        show.heading("1. Draw parameters")
        if steps.parameters:
            show.figure(steps.parameter_figure(shown), height=_height(300))
        show.lead(f"Draw {shown} from the {'prior' if found.source == 'prior' else 'posterior'}")
    with second:
        show.heading("2. Simulate a data set from them")
        data = steps.data_figure(shown)
        show.figure(replace(data, note=""), height=_height(300))
        show.lead(steps.comparison(shown))
        show.small(data.note, essential=True)
    with third:
        show.heading("3. Add its statistic to the pile")
        tiles = steps.histogram_figure(step, shown)
        show.figure(
            replace(tiles, note=""),
            height=_height(300),
            key="tiles",
            on_pick=lambda tile: setattr(playback, "clicked", tile),
        )
        show.heading(steps.running_p(step))
        show.small(tiles.note, essential=True)
        show.small(f"Click a tile to see its replicate. All {found.defined:,} draws give {found.p_text}.")


def plug_in(scenario: Scenario, query: Query) -> None:
    plug_in_charts(scenario, query)
    show.small(demos.plug_in.reading, "Change the sample size, and see which gaps close.")


def plug_in_charts(scenario: Scenario, query: Query) -> None:
    simplest = scenario.columns.simplest
    cases = [("One new observation", "y[1]"), ("The mean of a new data set", "mean")]
    if simplest.key != "mean":  # labels have none
        cases = [(f"{simplest.label} in a new data set", simplest.key)]
    if scenario.statistic.key != simplest.key:
        cases.append((scenario.statistic.label, scenario.stat))
    for place, (title, stat) in zip(show.columns([1] * len(cases)), cases, strict=True):
        with place, show.guarded():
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
            show.with_result(demos.plug_in.figure(posterior, fixed), height=280)


def line_up(scenario: Scenario, query: Query) -> None:
    can_vote = state.visit().page == "check"
    poll = voting.poll_on(scenario) if can_vote else None
    paused = voting.paused_poll() if can_vote else None
    kind = scenario.replicates().design.kind
    has_scatter = kind is not Support.CATEGORICAL and (kind is not Support.BINARY or scenario.dataset.ordered)
    x = scenario.columns.x if has_scatter else ""
    shape = query.preference(SHAPE, SHAPES) if x else "histogram"
    with st.container(horizontal=True, vertical_alignment="center"):
        if poll:
            voting.buttons(scenario, poll)
            turn, reveal, outcome = poll.turn, poll.is_revealed, poll.result
        elif paused:
            voting.paused_buttons(scenario, paused)
            turn, reveal, outcome = state.note(Dealer).round_for(scenario), False, ""
        else:
            turn, reveal, outcome = _own_guess(scenario, query)
            if can_vote:
                voting.start_button(scenario, "Class vote", ":material/qr_code:")
        if x:
            widgets.buttons(SHAPE, SHAPES, shape)
        if reveal:
            show.lead(outcome)
    drawn = scenario.figure(demos.line_up, x=x if shape == "scatter" else None, round_number=turn, reveal=reveal)
    if not (poll or paused or reveal):
        _to_pick_from(drawn, query.whole(GUESS), turn)
        return
    if not poll:
        show.figure(drawn, demos.line_up.reading, _height(470))
        return
    left, right = show.columns([7, 2])
    with left:
        if show.width() < SIX_PANELS_WIDE:
            drawn = replace(drawn, layout=replace(drawn.layout, columns=4))
        show.figure(drawn, demos.line_up.reading, _height(470))
    with right:
        voting.panel(poll)


def _to_pick_from(drawn: Figure, guess: int, turn: int) -> None:
    def pick(panel: int) -> None:
        state.queued(lambda: state.change({GUESS: panel, ROUND: turn}))()

    # A chart remembers its last click, and would not report the same one again. A new key makes it forget.
    key = f"line-up-{turn}-{guess}"
    reading = f"{demos.line_up.reading} Click a panel to pick it."
    show.figure(demos.to_pick_from(drawn, guess), reading, _height(470), key, pick)


def _own_guess(scenario: Scenario, query: Query) -> tuple[int, bool, str]:
    """Draws the controls, and gives the round, whether it is revealed, and how it went."""
    guess, reveal = query.whole(GUESS), bool(query.text(REVEAL))
    # Once the game has begun, its link says where the real data are.
    turn = query.whole(ROUND, None if guess or reveal else state.note(Dealer).round_for(scenario))
    panels = {0: "Which is real?"} | {panel: f"Panel {panel}" for panel in range(1, demos.LINE_UP_PANELS + 1)}
    style = {"label_visibility": "collapsed", "width": 190, "disabled": reveal}
    widgets.menu(GUESS, panels, guess, lambda panel: state.change({GUESS: panel, ROUND: turn}), **style)
    if reveal:
        widgets.button("Shuffle", _shuffle, icon=":material/shuffle:")
    else:
        widgets.action("Reveal", {REVEAL: 1, ROUND: turn}, icon=":material/visibility:", type="primary")
    return turn, reveal, _outcome(guess, demos.hiding_place(turn))


def _shuffle() -> None:
    state.change({ROUND: random.randint(1, LARGEST_NUMBER), GUESS: None, REVEAL: None})


def _outcome(guess: int, real: int) -> str:
    answer = f"The real data are in panel {real}."
    if guess == real:
        return f"{answer} You found it; by luck that happens once in {demos.LINE_UP_PANELS}."
    return f"{answer} Your pick was a replicate." if guess else answer
