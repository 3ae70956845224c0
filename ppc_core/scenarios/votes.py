"""A class's vote on a line-up. It lives in the server's memory, and knows voters only by their browsers' secrets."""

import secrets
import threading
import time
from dataclasses import dataclass, field

import numpy as np
from scipy.special import bdtrc

from ppc_core.errors import InputError
from ppc_core.formatting import counted
from ppc_core.limits import MAX_VOTERS, MAX_VOTES_OPEN, WORKSPACE_HOURS
from ppc_core.plots.demos import LINE_UP_PANELS, hiding_place
from ppc_core.scenarios.fields import LARGEST_NUMBER, Link

CODE_LETTERS, CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ23456789", 6  # none that look alike on a projector


@dataclass(eq=False)
class Poll:
    """One round. `subject` identifies the replicates, and `link` leads back to them. `turn` hides the real data, so it
    never goes into a link."""

    code: str
    subject: str
    link: Link
    turn: int = field(default_factory=lambda: 1 + secrets.randbelow(LARGEST_NUMBER))
    name: str = field(default_factory=lambda: secrets.token_hex(4))
    started: float = field(default_factory=time.monotonic)
    picks: dict[str, int] = field(default_factory=dict)  # by voter
    is_revealed: bool = False
    is_paused: bool = False  # while the host's screen shows other panels

    def vote(self, voter: str, panel: int) -> None:
        """A voter's first pick counts, if it comes before the answer."""
        if self.is_open and 1 <= panel <= LINE_UP_PANELS and len(self.picks) < MAX_VOTERS:
            self.picks.setdefault(voter, panel)

    @property
    def is_open(self) -> bool:
        return not self.is_revealed and not self.is_paused

    @property
    def real(self) -> int:
        return hiding_place(self.turn)

    @property
    def tally(self) -> list[int]:
        return np.bincount(list(self.picks.values()), minlength=LINE_UP_PANELS + 1)[1:].tolist()

    @property
    def p_value(self) -> float:
        """The chance of as many right picks from independent guesses (Majumder, Hofmann and Cook 2013)."""
        tally = self.tally
        return float(bdtrc(tally[self.real - 1] - 1, sum(tally), 1 / LINE_UP_PANELS))

    @property
    def rank(self) -> int:
        """How many panels got at least the real one's votes. It is a fair test even if everyone picks alike."""
        tally = self.tally
        return sum(votes >= tally[self.real - 1] for votes in tally)

    @property
    def result(self) -> str:
        tally, answer = self.tally, f"The real data are in panel {self.real}."
        if not sum(tally):
            return f"{answer} Nobody voted."
        p = "< 0.001" if self.p_value < 0.001 else f"= {self.p_value:.3f}"
        return f"{answer} It got {tally[self.real - 1]} of {counted(sum(tally), 'vote')}: visual p {p}."

    @property
    def caveat(self) -> str:
        if not self.picks:
            return ""
        return (
            "That p takes the picks as independent guesses. A class that sees one line-up tends to pick alike; by its "
            f"rank in the vote alone, the real panel has p = {self.rank}/{LINE_UP_PANELS}."
        )


class Polls:
    """A browser hosts at most one. Only the host's secret can reveal, restart or end it."""

    def __init__(self) -> None:
        self._by_host: dict[str, Poll] = {}
        self._lock = threading.Lock()

    def _current(self) -> dict[str, Poll]:
        oldest = time.monotonic() - WORKSPACE_HOURS * 3600
        self._by_host = {host: poll for host, poll in self._by_host.items() if poll.started > oldest}
        return self._by_host

    def hosted_by(self, host: str) -> Poll | None:
        with self._lock:
            return self._current().get(host)

    def with_code(self, code: str) -> Poll | None:
        with self._lock:
            return next((poll for poll in self._current().values() if poll.code == code.strip().upper()), None)

    def start(self, host: str, subject: str, link: Link) -> Poll:
        """A new round keeps the host's code, so that the phones follow."""
        with self._lock:
            polls = self._current()
            if host not in polls and len(polls) >= MAX_VOTES_OPEN:
                raise InputError(f"{MAX_VOTES_OPEN} votes are open on this server, which is its limit.")
            code = (
                polls[host].code if host in polls else "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            )
            polls[host] = Poll(code, subject, link)
            return polls[host]

    def reveal(self, host: str) -> None:
        if poll := self.hosted_by(host):
            poll.is_revealed = True

    def end(self, host: str) -> None:
        with self._lock:
            self._by_host.pop(host, None)
