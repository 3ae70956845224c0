"""Lessons: Markdown files with TOML settings on top, whose numbers are computed when they are shown."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ppc_core.lessons import FOLDER, glossary, placeholders
from ppc_core.lessons.links import values_of
from ppc_core.lessons.placeholders import FigureLine
from ppc_core.lessons.proofreading import proofread_body, proofread_settings
from ppc_core.lessons.quantities import QUANTITIES
from ppc_core.scenarios.fields import Link
from ppc_core.settings import Settings, mistake, read_text
from ppc_core.streams import Stream, stream

__all__ = ["FOLDERS", "QUANTITIES", "Answer", "Lesson", "Question", "all_lessons", "lesson_files", "lesson_named"]

FOLDERS: list[Path] = []  # of a course's own lessons, which follow the bundled ones
FENCE = "+++"


@dataclass(frozen=True)
class Answer:
    """The right answer has `holds`: a condition on computed numbers that makes it right."""

    text: str
    feedback: str
    holds: str = ""


@dataclass(frozen=True)
class Question:
    """With a `state` of its own, its figure and numbers are of data that the lesson has not shown."""

    text: str
    answers: tuple[Answer, ...]
    figure: str = ""
    state: str = ""

    @property
    def key(self) -> str:
        """Names it in a student's progress, wherever its lesson stands in the course."""
        wording = [self.text, self.state, *(f"{each.text} {bool(each.holds)}" for each in self.answers)]
        return hashlib.sha256("\n".join(wording).encode()).hexdigest()[:12]

    @property
    def shuffled(self) -> dict[str, Answer]:
        """By their place in the file, in an order that says nothing about them and is the same for everyone."""
        order = stream(Stream.ANSWER_ORDER, int(self.key, 16)).permutation(len(self.answers))
        return {str(place): self.answers[place] for place in order}


@dataclass(frozen=True)
class Lesson:
    """`state`, `link` and each variant are written like the end of a URL.

    The link opens `page` on the lesson's current state. `claims` are conditions that make its text true.
    """

    title: str
    body: str
    figure: str
    state: str = ""
    controls: list[str] = field(default_factory=list)
    variants: dict[str, str] = field(default_factory=dict)
    page: str = "check"
    link: str = ""
    claims: tuple[str, ...] = ()
    question: str = ""  # with `answers`, the short way to write a single question
    answers: tuple[Answer, ...] = ()
    questions: tuple[Question, ...] = ()
    after_reveal: str = ""  # what would give a line-up away
    closing: str = ""
    closing_figure: str = ""

    @classmethod
    def read(cls, path: Path) -> "Lesson":
        return _parsed(read_text(path), path.name)

    @property
    def values(self) -> Link:
        return values_of(self.state)

    @property
    def parts(self) -> list[str | FigureLine]:
        """The text and its figures in order. Unless the text places it, the main figure comes last."""
        parts = placeholders.split_at_figures(self.body)
        return parts if FigureLine() in parts else [*parts, FigureLine()]

    @property
    def quiz(self) -> list[Question]:
        """All its questions, each with the state that it is about."""
        single = [Question(self.question, self.answers)] if self.question else []
        return [
            Question(each.text, each.answers, each.figure, each.state or self.state)
            for each in (*single, *self.questions)
        ]

    def fill(self, text: str) -> str:
        """Replace each {{quantity key=value&key=value}} by its value."""
        return placeholders.fill(text, self.state)

    def confirms(self, answer: Answer) -> bool:
        question = next(each for each in self.quiz if answer in each.answers)
        return placeholders.holds(answer.holds, question.state)

    @property
    def terms(self) -> dict[str, str]:
        text = " ".join([self.body, self.after_reveal, self.closing, *(each.text for each in self.quiz)])
        return glossary.terms_in(text)


@lru_cache(maxsize=256)
def _parsed(text: str, file: str) -> Lesson:
    if text.count(FENCE) < 2:
        raise mistake(file, 1, f"A lesson starts with its settings, between two lines of {FENCE}.")
    before, toml, body = text.split(FENCE, 2)
    settings = Settings.parse(toml, file, before.count("\n") + 1)
    lesson = settings.build(Lesson, body=body.strip())
    proofread_settings(settings)
    proofread_body(body, lesson.state, file, (before + toml).count("\n") + 1)
    return lesson


def lesson_files() -> dict[str, Path]:
    """Folder by folder, in the order of their numbers and names. A leading _ or . marks a file that is no lesson."""
    files: dict[str, Path] = {}
    for folder in (FOLDER, *FOLDERS):
        for path in sorted(folder.glob("[!_.]*.md"), key=_in_order):
            if files.setdefault(path.stem, path) != path:
                raise mistake(path.name, 1, "Another lesson has this file name, and links go by it. Rename this one.")
    return files


def _in_order(path: Path) -> str:
    """So that 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), path.name)


def all_lessons() -> dict[str, Lesson]:
    return {name: Lesson.read(path) for name, path in lesson_files().items()}


def lesson_named(wanted: str, names: Collection[str]) -> str | None:
    """A link still finds its lesson once that has another number, and may leave the number out."""
    if wanted in names:
        return wanted
    return next((name for name in names if _without_number(name) == _without_number(wanted)), None)


def _without_number(name: str) -> str:
    return re.sub(r"^\d+-", "", name)
