"""{{quantity key=value&key=value}} in a lesson's text, and {{figure name key=value}} on a line of its own."""

import re
from typing import NamedTuple

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.language.evaluation import Scope
from ppc_core.language.syntax import parse
from ppc_core.lessons.links import values_of
from ppc_core.lessons.quantities import QUANTITIES, Reading
from ppc_core.scenarios.query import Query

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*(.*?)\s*\}\}")
FIGURE_LINE = re.compile(r"^[ \t]*\{\{\s*figure\b[ \t]*(\w*)[ \t]*(.*?)[ \t]*\}\}[ \t]*$", re.MULTILINE)
P_VALUE = re.compile(r"\bp = (?:([<>≤]) )?(?=\d)")  # an empty tail is a bound, whose sign replaces the =
NO_BREAK = "\N{NO-BREAK SPACE}"


class FigureLine(NamedTuple):
    """Without a name, it is the place of the lesson's main figure."""

    name: str = ""
    changes: str = ""


def split_at_figures(text: str) -> list[str | FigureLine]:
    parts: list[str | FigureLine] = []
    start = 0
    for line in FIGURE_LINE.finditer(text):
        parts += [text[start : line.start()].strip("\n"), FigureLine(*line.groups())]
        start = line.end()
    return [part for part in (*parts, text[start:].strip("\n")) if part]


def _compute(placeholder: re.Match[str], state: str) -> Reading:
    name, changes = placeholder.groups()
    try:
        return QUANTITIES[name](Query(values_of(state) | values_of(changes)))
    except InputError as error:
        raise InputError(f"In {placeholder[0]} of this lesson: {error}") from None


def fill(text: str, state: str) -> str:
    filled = PLACEHOLDER.sub(lambda placeholder: _compute(placeholder, state)[1], text)
    return P_VALUE.sub(lambda found: NO_BREAK.join(["p", found[1] or "=", ""]), filled)


def holds(condition: str, state: str) -> bool:
    return evaluate(PLACEHOLDER.sub(lambda placeholder: f"({float(_compute(placeholder, state)[0])!r})", condition))


def evaluate(condition: str) -> bool:
    return bool(Scope(pd.DataFrame()).constant(parse(condition)))
