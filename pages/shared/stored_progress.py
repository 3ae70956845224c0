"""A student's progress, which their browser keeps. The server has a copy only while the tab is open."""

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from pages.shared import browser, state
from ppc_core.lessons.progress import Attempt, Progress


@dataclass
class Copy:
    """`changes` are those that the browser has yet to write. With its storage off, they stay here."""

    stored: dict[str, object] = field(default_factory=dict)
    changes: dict[str, tuple[str, Attempt] | None] = field(default_factory=dict)  # by id; None clears everything
    is_off: bool = False


def exchange() -> None:
    """Hears what the browser holds, and sends it the changes. Once in each run, before `progress` is read."""
    copy = state.note(Copy)

    def reply(held: dict[str, Any]) -> object:
        if isinstance(held.get("stored"), dict):
            copy.stored, copy.is_off = held["stored"], False
            copy.changes = {name: each for name, each in copy.changes.items() if name not in held.get("written", ())}
        elif held.get("isOff"):
            copy.is_off = True
        changes = [
            {"id": name, "key": change[0], "text": change[1].text} if change else {"id": name}
            for name, change in copy.changes.items()
        ]
        return {"prefix": browser.PROGRESS_PREFIX, "stored": copy.stored, "changes": changes, "isOff": copy.is_off}

    browser.held("answers", reply)


def progress() -> Progress:
    copy = state.note(Copy)
    found = Progress.read(copy.stored)
    for change in copy.changes.values():
        found = found.after(*change) if change else Progress()
    return found


def is_kept() -> bool:
    return not state.note(Copy).is_off


def record(key: str, answer: str, is_right: bool) -> None:
    state.note(Copy).changes[secrets.token_hex(8)] = key, Attempt(answer, is_right, time.time())


def clear() -> None:
    state.note(Copy).changes = {secrets.token_hex(8): None}
