"""The class's vote on the line-up: the lecturer's panel, and the ballot on a student's phone."""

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
    """This browser's, if it is about these replicates."""
    poll = POLLS.hosted_by(state.tab().secret)
    return poll if poll and poll.subject == repr(scenario.simulation) else None


def start_button(scenario: Scenario, label: str, icon: str) -> None:
    widgets.button(label, lambda: POLLS.start(state.tab().secret, repr(scenario.simulation)), icon=icon)


def buttons(scenario: Scenario, poll: Poll) -> None:
    host = state.tab().secret
    if not poll.is_revealed:
        widgets.button("Reveal", lambda: POLLS.reveal(host), icon=":material/visibility:", type="primary")
    start_button(scenario, "New round", ":material/shuffle:")
    widgets.button("End the vote", lambda: POLLS.end(host), icon=":material/close:", type="tertiary")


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

    @st.fragment(run_every=None if poll.is_revealed else SECONDS_BETWEEN_TALLIES)
    def live() -> None:
        st.html(_tally(poll))

    live()
    if not public and not poll.is_revealed:
        show.small(NOT_OPEN, essential=True)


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
                disabled=poll.is_revealed or pick is not None,
                width="stretch",
            )
    if poll.is_revealed:
        show.notice(sentences(f"You picked panel {pick}." if pick else "", poll.result))
    elif pick:
        show.notice(f"You picked panel {pick}. Wait for the answer.")
    else:
        show.lead("You have one vote. It is anonymous.")
