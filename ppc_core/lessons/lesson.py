"""Lessons: Markdown files with TOML settings on top, whose numbers are computed when they are shown."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.formatting import number
from ppc_core.language.evaluation import Scope, unknown
from ppc_core.language.syntax import parse
from ppc_core.lessons import FOLDER, GLOSSARY
from ppc_core.plots.demos import width_ratio
from ppc_core.scenarios import experiments
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario

PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*(.*?)\s*\}\}")
CALIBRATION_DATASETS = 150
Quantity = Callable[[Query], tuple[float, str]]  # the value, and how it reads


def _of_check(read: Callable[[Any], tuple[float, str]]) -> Quantity:
    return lambda query: read(Scenario.from_query(query).check())


def _plain(measure: Callable[[Scenario], float], form: Callable[[float], str] = number) -> Quantity:
    return lambda query: ((value := measure(Scenario.from_query(query))), form(value))


def _of_study(measure: Callable[[Any], float]) -> Quantity:
    return lambda query: ((value := float(measure(FrocScenario.from_query(query).breakdown()))), number(value))


def _share_flagged(scenario: Scenario) -> float:
    return experiments.calibration(scenario, [scenario.stat], CALIBRATION_DATASETS).result().refits.flag_rate(0)[0]


def _p_text(found: Any) -> tuple[float, str]:
    return found.p_value, found.p_short


QUANTITIES: dict[str, Quantity] = {
    "p": _of_check(_p_text),
    "observed": _of_check(lambda found: (found.typical_observed, found.observed_text)),
    "replicated": _of_check(lambda found: (float(np.nanmedian(found.replicated)), found.interval_text)),
    "mcse": _of_check(lambda found: (found.mcse, f"{found.mcse:.3f}")),
    "higher": _of_check(lambda found: (found.p_greater, f"{found.p_greater:.1%}")),
    "tied": _of_check(lambda found: (found.p_equal, f"{found.p_equal:.1%}")),
    "n": _plain(lambda scenario: scenario.n),
    "draws": _plain(lambda scenario: scenario.replicates().draws),
    "ess": _plain(lambda scenario: scenario.fit().diagnostics.min_ess, "{:,.0f}".format),
    "widening": _plain(
        lambda each: width_ratio(each.check(), replace(each, source="plug_in").check()), "{:.2f}".format
    ),
    "bootstrap_p": lambda query: _p_text(replace(Scenario.from_query(query), source="bootstrap").check()),
    "flagged": _plain(_share_flagged, "{:.0%}".format),
    "froc_p": lambda query: _p_text(FrocScenario.from_query(query).breakdown().check()),
    "froc_mean": _of_study(lambda chi: chi.posterior_mean),
    "froc_at_mean": _of_study(lambda chi: chi.at_posterior_mean),
    "froc_hits": _of_study(lambda chi: chi.hit_term.mean(axis=0).sum()),
    "froc_false_alarms": _of_study(lambda chi: chi.false_alarm_term.mean(axis=0).sum()),
}


@dataclass(frozen=True)
class Answer:
    """The right answer has `holds`: a condition on computed numbers that makes it right."""

    text: str
    feedback: str
    holds: str = ""


@dataclass(frozen=True)
class Lesson:
    """`state` and `link` are written like the end of a URL. The link opens `page` on the lesson's current state."""

    title: str
    body: str
    figure: str
    question: str
    answers: tuple[Answer, ...]
    state: str = ""
    controls: list[str] = field(default_factory=list)
    page: str = "check"
    link: str = ""
    closing: str = ""
    closing_figure: str = ""

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        try:
            _, settings, body = path.read_text(encoding="utf-8-sig").split("+++", 2)
            fields = tomllib.loads(settings)
            answers = tuple(Answer(**answer) for answer in fields.pop("answers", ()))
            lesson = cls(body=body.strip(), answers=answers, **fields)
        except (ValueError, TypeError) as error:
            raise InputError(f"The lesson {path.name} needs valid settings between two +++ lines: {error}") from None
        if sum(bool(answer.holds) for answer in answers) != 1:
            raise InputError(f"In the lesson {path.name}, exactly one answer must have `holds`.")
        return lesson

    @property
    def values(self) -> dict[str, str]:
        return dict(parse_qsl(self.state))

    def _compute(self, placeholder: re.Match[str]) -> tuple[float, str]:
        name, changes = placeholder.groups()
        if name not in QUANTITIES:
            raise unknown("quantity", name, list(QUANTITIES))
        query = Query(self.values | dict(parse_qsl(changes)))
        result = QUANTITIES[name](query)
        if query.complaints:
            raise InputError(f"In {placeholder[0]} of the lesson “{self.title}”: {' '.join(query.complaints.values())}")
        return result

    def fill(self, text: str) -> str:
        """Replace each {{quantity key=value&key=value}} by its value."""
        filled = PLACEHOLDER.sub(lambda placeholder: self._compute(placeholder)[1], text)
        return re.sub(r"\bp = (?=[<>] )", "p ", filled)  # an empty tail is a bound

    def confirms(self, answer: Answer) -> bool:
        condition = PLACEHOLDER.sub(lambda placeholder: f"({float(self._compute(placeholder)[0])!r})", answer.holds)
        return bool(Scope(pd.DataFrame()).constant(parse(condition)))

    @property
    def terms(self) -> dict[str, str]:
        text = f"{self.body} {self.question} {self.closing}"
        return {
            term: meaning
            for term, meaning in GLOSSARY.items()
            if re.search(rf"(?i)\b{term}s?\b", text) and term != "centre"
        }


def lesson_files() -> dict[str, Path]:
    """In the order of their names. A leading underscore marks a file that is no lesson."""
    return {path.stem: path for path in sorted(FOLDER.glob("[!_]*.md"))}
