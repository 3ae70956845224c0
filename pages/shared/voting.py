"""The class's vote on the line-up: the lecturer's panel, and the ballot on a student's phone."""

from functools import partial

import segno
import streamlit as st
from streamlit import net_util

from pages.shared import show, state, widgets
from ppc_core.export.markup import Html, tag
from ppc_core.formatting import counted, sentences
from ppc_core.plots.demos import LINE_UP_PANELS
from ppc_core.scenarios.fields import VOTE
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.votes import Poll, Polls
from ppc_core.serving.network import address_for_others

POLLS = Polls()
SECONDS_BETWEEN_TALLIES, SECONDS_BETWEEN_BALLOTS = 0.8, 2.0
NOT_OPEN = "Phones cannot reach the app, since it listens on this computer only. Start it with --network."


def poll_on(scenario: Scenario) -> Poll | None:
    """This browser's, if it is about these replicates. Otherwise it is paused, since the class sees other panels."""
    poll = POLLS.hosted_by(state.tab().secret)
    if poll is None:
        return None
    poll.is_paused = poll.subject != repr(scenario.simulation)
    return None if poll.is_paused else poll


def start_button(scenario: Scenario, label: str, icon: str) -> None:
    def start() -> None:
        POLLS.start(state.tab().secret, repr(scenario.simulation), state.visit().link)

    widgets.button(label, start, icon=icon)


def _end_button() -> None:
    widgets.button("End the vote", lambda: POLLS.end(state.tab().secret), icon=":material/close:", type="tertiary")


def buttons(scenario: Scenario, poll: Poll) -> None:
    """Reveal keeps its place, so that a second click cannot land on New round."""
    reveal = partial(POLLS.reveal, state.tab().secret)
    widgets.button("Reveal", reveal, icon=":material/visibility:", type="primary", disabled=poll.is_revealed)
    start_button(scenario, "New round", ":material/shuffle:")
    _end_button()


def paused_poll() -> Poll | None:
    poll = POLLS.hosted_by(state.tab().secret)
    return poll if poll and poll.is_paused and not poll.is_revealed else None


def paused_buttons(scenario: Scenario, poll: Poll) -> None:
    widgets.button("Back to the vote", lambda: state.visit().open(poll.link), icon=":material/undo:", type="primary")
    start_button(scenario, "Start again on these", ":material/shuffle:")
    _end_button()
    show.notice(f"The vote is about other panels, so it is paused at {counted(len(poll.picks), 'vote')}.")


def _tally(poll: Poll) -> Html:
    tally = poll.tally
    bars = [
        tag(
            "li",
            tag("b", votes or ""),
            tag("i", style=f"height: {3.2 * votes / max(*tally, 1):.2f}rem"),
            tag("span", panel),
            kind="real" if poll.is_revealed and panel == poll.real else "",
            aria_label=f"Panel {panel}: {counted(votes, 'vote')}",
        )
        for panel, votes in enumerate(tally, 1)
    ]
    return tag("div", tag("p", f"{counted(sum(tally), 'vote')}, by panel"), tag("ol", *bars), kind="tally")


def panel(poll: Poll) -> None:
    here = st.context.url or ""
    public = address_for_others(here, st.get_option("server.address") or "", net_util.get_internal_ip)
    address = f"{(public or here).rstrip('/')}/?{VOTE.key}={poll.code}"
    if poll.is_revealed:
        show.small(poll.caveat, essential=True)
    else:
        code = tag("img", src=segno.make(address).png_data_uri(scale=8, border=3), alt="QR code of the vote's address")
        st.html(tag("figure", code, tag("figcaption", address), kind="invitation"))
        if not public:
            show.small(NOT_OPEN, essential=True)

    drawn = poll, poll.is_revealed

    @st.fragment(run_every=SECONDS_BETWEEN_TALLIES)
    def live() -> None:
        if (POLLS.hosted_by(state.tab().secret), poll.is_revealed) != drawn:  # by another tab
            st.rerun()
        poll.is_paused = False  # this tab shows its panels, whatever another one does
        st.html(_tally(poll))

    live()


@st.fragment(run_every=SECONDS_BETWEEN_BALLOTS)
def ballot(code: str) -> None:
    """It shows no data, and learns the answer only when the lecturer reveals it."""
    poll, voter = POLLS.with_code(code), state.tab().secret
    if poll is None:
        st.info("No vote is open at this address. Scan the code on the screen again.")
        return
    pick = poll.picks.get(voter)
    show.heading("Which panel on the screen shows the real data?")
    with st.container(key="ballot"):
        for number in range(1, LINE_UP_PANELS + 1):
            st.button(
                str(number),
                key=f"ballot-{poll.name}-{number}",  # a tap on the last round's ballot does not count in this one
                on_click=poll.vote,
                args=(voter, number),
                type="primary" if number == pick else "secondary",
                disabled=not poll.is_open or pick is not None,
                width="stretch",
            )
    if poll.is_revealed:
        show.notice(sentences(f"You picked panel {pick}." if pick else "", poll.result))
    elif pick:
        show.notice(f"You picked panel {pick}. Wait for the answer.")
    elif poll.is_paused:
        show.notice("The vote is paused. Wait for the lecturer.")
    else:
        show.lead("You have one vote. It is anonymous.")
