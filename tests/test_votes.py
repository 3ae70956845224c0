import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ppc_core.scenarios.votes import Polls
from ppc_core.serving.network import address_for_others


@given(st.lists(st.integers(1, 12), min_size=1, max_size=80))
def test_the_visual_p_is_a_binomial_tail(picks):
    poll = Polls().start("lecturer", "subject", {})
    for voter, panel in enumerate(picks):
        poll.vote(str(voter), panel)
    right = picks.count(poll.real)
    assert poll.p_value == pytest.approx(stats.binomtest(right, len(picks), 1 / 12, "greater").pvalue)
    assert poll.rank == sum(picks.count(panel) >= right for panel in range(1, 13))


def test_one_vote_each_and_none_after_the_answer():
    polls = Polls()
    poll = polls.start("lecturer", "subject", {})
    for voter, panel in (("a", 3), ("a", 4), ("b", 3), ("c", 13)):
        poll.vote(voter, panel)
    polls.reveal("lecturer")
    poll.vote("d", 1)
    assert poll.tally == [0, 0, 2, *[0] * 9]


def test_only_the_host_reveals_restarts_or_ends():
    polls = Polls()
    poll = polls.start("lecturer", "subject", {})
    polls.reveal("student")
    polls.end("student")
    assert polls.start("student", "subject", {}).code != poll.code
    assert polls.with_code(poll.code.lower()) is poll
    assert not poll.is_revealed
    poll.vote("a", 1)
    assert polls.start("lecturer", "other", {}).code == poll.code
    assert not polls.with_code(poll.code).picks
    polls.end("lecturer")
    assert polls.with_code(poll.code) is None


@pytest.mark.parametrize(
    ("url", "listening_on", "own", "expected"),
    [
        ("http://localhost:8501", "127.0.0.1", "192.0.2.7", None),
        ("http://localhost:8501", "0.0.0.0", "192.0.2.7", "http://192.0.2.7:8501"),
        ("http://0.0.0.0:8502/ppc", "0.0.0.0", "192.0.2.7", "http://192.0.2.7:8502/ppc"),
        ("http://[::1]:8501", "::", "127.0.0.1", None),
        ("https://ppc.example.org", "127.0.0.1", None, "https://ppc.example.org"),
    ],
)
def test_the_address_for_phones(url, listening_on, own, expected):
    assert address_for_others(url, listening_on, lambda: own) == expected
