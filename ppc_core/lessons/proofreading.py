"""Every mistake in a lesson that can be seen without fitting a model."""

import re

import numpy as np

from ppc_core.errors import InputError
from ppc_core.language.evaluation import unknown
from ppc_core.language.syntax import parse
from ppc_core.lessons.links import require_valid
from ppc_core.lessons.parts import CONTROLS, FIGURES, MOST_CONTROLS, STILL_FIGURES
from ppc_core.lessons.placeholders import FIGURE_LINE, PLACEHOLDER, evaluate
from ppc_core.lessons.quantities import QUANTITIES
from ppc_core.scenarios.fields import SCREENS
from ppc_core.settings import Settings, mistake

UNCLOSED = re.compile(rf"\{{\{{\s*(?:figure|{'|'.join(QUANTITIES)})\b")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "%in%")


def proofread_settings(lesson: Settings) -> None:
    """Their types have been checked."""
    state = _state(lesson["state"])
    _parts(lesson)
    for changes in (lesson["link"], *lesson["variants"]):
        with changes.blamed():
            require_valid(changes.value or "", state)
    for claim in lesson["claims"]:
        _condition(claim, state)
    _text(lesson["after_reveal"], state)
    _text(lesson["closing"], state)
    if lesson["question"].value or lesson["answers"].value or not lesson["questions"].value:
        if not lesson["question"].value:
            raise lesson["answers"].error("The setting “question” is missing.")
        _question(lesson["question"], lesson["answers"], state)
    for question in lesson["questions"]:
        if question["figure"].value:
            question["figure"].require_one_of(STILL_FIGURES, "figure for a question called")
        _question(question["text"], question["answers"], _state(question["state"]) or state)


def proofread_body(body: str, state: str, file: str, first_line: int) -> None:
    has_main_figure = False
    for number, line in enumerate(body.split("\n"), first_line):
        try:
            figure = FIGURE_LINE.match(line)
            if not figure:
                _placeholders(line, state)
            elif figure[1] in STILL_FIGURES:
                require_valid(figure[2], state)
            elif figure[1] or figure[2]:
                raise unknown("figure for the text called", figure[1], list(STILL_FIGURES))
            elif has_main_figure:
                raise InputError("{{figure}} is the place of the main figure, so it can stand only once.")
            else:
                has_main_figure = True
        except InputError as error:
            raise mistake(file, number, error) from None


def _state(state: Settings) -> str:
    with state.blamed():
        require_valid(state.value or "")
    return state.value or ""


def _parts(lesson: Settings) -> None:
    figure, closing, controls = lesson["figure"], lesson["closing_figure"], lesson["controls"]
    figure.require_one_of(FIGURES, "figure")
    if closing.value:
        closing.require_one_of(FIGURES, "figure")
    if closing.value == figure.value and closing.value not in STILL_FIGURES:
        raise closing.error(f"The figure {closing.value} has buttons, so a lesson can show it only once.")
    if lesson["after_reveal"].value and figure.value != "line_up":
        raise lesson["after_reveal"].error("Only the figure line_up has a Reveal, so this text would never show.")
    if lesson["page"].value is not None:
        lesson["page"].require_one_of(SCREENS, "page")
    for control in controls:
        control.require_one_of(CONTROLS, "control")
    names = controls.value or []
    if len(names) > MOST_CONTROLS or len(set(names)) < len(names):
        raise controls.error(f"A lesson has room for {MOST_CONTROLS} controls, and for each only once.")


def _question(text: Settings, answers: Settings, state: str) -> None:
    _text(text, state)
    right = [answer["holds"] for answer in answers if answer["holds"].value]
    if not right:
        raise text.error("This question has no right answer. Give exactly one of its answers a “holds”.")
    if len(right) > 1:
        raise right[1].error("This is a second right answer. Exactly one answer must have a “holds”.")
    _condition(right[0], state)
    for answer in answers:
        _text(answer["text"], state)
        _text(answer["feedback"], state)


def _text(text: Settings, state: str) -> None:
    for line in (text.value or "").split("\n"):
        with text.blamed(containing=line):
            _placeholders(line, state)


def _condition(condition: Settings, state: str) -> None:
    _text(condition, state)
    example = "It must be a condition on computed numbers, such as {{p}} < 0.01."
    try:
        with_numbers = PLACEHOLDER.sub("(1)", condition.value)
        with np.errstate(all="ignore"):
            evaluate(with_numbers)
    except InputError as error:
        raise condition.error(f"{error} {example}") from None
    if PLACEHOLDER.search(condition.value) and not any(
        node.is_operator(*COMPARISONS) for node in parse(with_numbers).walk()
    ):
        raise condition.error(f"This compares nothing. {example}")


def _placeholders(line: str, state: str) -> None:
    for name, changes in PLACEHOLDER.findall(line):
        if name == "figure":
            raise InputError("A {{figure}} needs a line of its own, in the text below the settings.")
        if name not in QUANTITIES:
            raise unknown("quantity", name, list(QUANTITIES))
        require_valid(changes, state)
    if unclosed := UNCLOSED.search(PLACEHOLDER.sub("", line)):
        raise InputError(f"{unclosed[0]} needs its }}}} on the same line.")
