"""Moving about the Learn page. A lesson's controls and a case's use the same fields, so neither's carry over."""

from pages.shared import state
from ppc_core.scenarios.fields import CASE, LESSON, LEVEL, VIEW, Link, only


def _open(link: Link) -> None:
    """The lesson and the case stay in the link, for the way back to them."""
    state.visit().open(only(state.visit().link, (LESSON, LEVEL, CASE)) | link)


def open_view(view: str) -> None:
    _open({VIEW.key: view})


def open_lesson(name: str) -> None:
    _open({LESSON.key: name})


def open_case(level: str, number: int) -> None:
    _open({VIEW.key: "mystery", LEVEL.key: level, CASE.key: str(number)})
