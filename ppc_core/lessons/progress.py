"""A student's answers, and the score and next step that follow from them."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from typing import NamedTuple

from ppc_core.lessons.lesson import Lesson, Question
from ppc_core.scenarios.fields import LARGEST_NUMBER

FLAW, REPAIR = "flaw", "repair"  # the two questions of a mystery case


def question_key(question: Question) -> str:
    return f"question.{question.key}"


def case_key(part: str, level: str, number: int) -> str:
    return f"{part}.{level}.{number}"


@dataclass(frozen=True)
class Attempt:
    """`answer` is the latest, given at `time`. Only the first one counts for the score."""

    answer: str
    first_was_right: bool
    time: float

    @property
    def text(self) -> str:
        return json.dumps(asdict(self))


class Score(NamedTuple):
    right: int
    answered: int

    def __str__(self) -> str:
        return f"{self.right} of {self.answered}" if self.answered else "–"


@dataclass(frozen=True)
class Progress:
    attempts: Mapping[str, Attempt] = field(default_factory=dict)

    @classmethod
    def read(cls, stored: Mapping[str, object]) -> "Progress":
        """A damaged entry is skipped, and costs no other."""
        attempts = {}
        for key, text in stored.items():
            with suppress(ValueError, TypeError, KeyError, RecursionError):
                entry = json.loads(str(text))
                answer, was_right, time = entry["answer"], entry["first_was_right"], entry["time"]
                if isinstance(answer, str) and isinstance(was_right, bool) and isinstance(time, int | float):
                    attempts[key] = Attempt(answer, was_right, time)
        return cls(attempts)

    def after(self, key: str, attempt: Attempt) -> "Progress":
        first = self.attempts.get(key, attempt)
        return Progress({**self.attempts, key: replace(attempt, first_was_right=first.first_was_right)})

    def _score(self, keys: Iterable[str]) -> Score:
        given = [self.attempts[key] for key in set(keys) if key in self.attempts]
        return Score(sum(each.first_was_right for each in given), len(given))

    def of_lessons(self, lessons: Iterable[Lesson]) -> Score:
        return self._score(question_key(question) for lesson in lessons for question in lesson.quiz)

    def of_cases(self, part: str, level: str = "") -> Score:
        return self._score(key for key in self.attempts if key.startswith(f"{part}.{level}"))

    def has_finished(self, lesson: Lesson) -> bool:
        return all(question_key(question) in self.attempts for question in lesson.quiz)

    def next_lesson(self, lessons: Mapping[str, Lesson]) -> str | None:
        """The first unfinished one, counting on from the lesson that was answered last."""

        def last_answered(name: str) -> float:
            keys = map(question_key, lessons[name].quiz)
            return max((self.attempts[key].time for key in keys if key in self.attempts), default=0)

        names = list(lessons)
        start = names.index(max(names, key=last_answered))
        return next((name for name in names[start:] + names[:start] if not self.has_finished(lessons[name])), None)

    def next_case(self, level: str, after: int = 0) -> int:
        numbers = (number % LARGEST_NUMBER + 1 for number in count(after))
        return next(number for number in numbers if case_key(FLAW, level, number) not in self.attempts)

    def case_in_hand(self, levels: Iterable[str]) -> tuple[str, int] | None:
        """The level and number to go on with, if the last answer was to a case."""
        latest = max(self.attempts, key=lambda key: self.attempts[key].time, default="")
        found = re.fullmatch(rf"({FLAW}|{REPAIR})\.({'|'.join(levels)})\.([1-9][0-9]{{0,5}})", latest)
        if not found:
            return None
        part, level, number = found.groups()
        return level, int(number) if part == FLAW else self.next_case(level, int(number))
