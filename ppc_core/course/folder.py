"""Adding a course folder to the app, and writing one to start from."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ppc_core.course.datasets import read_datasets
from ppc_core.course.studies import read_studies
from ppc_core.errors import InputError, listing
from ppc_core.examples import EXAMPLES, SHELVES
from ppc_core.examples.studies import STUDIES
from ppc_core.lessons import lesson, placeholders
from ppc_core.lessons.guide import DEMOS, proofread_demo, read_demo
from ppc_core.settings import Settings, mistake, read_text

VERSION = 1
TEMPLATE = Path(__file__).parent / "template"
SETTINGS = COURSE, DATA, FROC, DEMO = "course.toml", "data.toml", "studies.toml", "demo.toml"
LESSONS = "lessons"
ENDINGS = r"(?i)(\.(r?md|qmd|markdown|txt|bak)~?)+$"


@dataclass(frozen=True)
class Course:
    version: int
    title: str


def write_template(folder: Path) -> None:
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new folder, so that nothing is overwritten.")
        # Without the permissions of the installed copy, which may be read-only.
        for source in (path for path in TEMPLATE.rglob("*") if path.is_file()):
            target = folder / source.relative_to(TEMPLATE)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from None


def add_course(folder: Path) -> None:
    """For every visitor of this process. The first mistake in it is an InputError with its file and line."""
    course = _course(folder)
    if (folder / DATA).exists():
        datasets = read_datasets(folder / DATA, course.title)
        EXAMPLES.update(datasets)
        SHELVES[:0] = dict.fromkeys(each.shelf for each in datasets.values() if each.shelf not in SHELVES)
    if (folder / FROC).exists():
        STUDIES.update(read_studies(folder / FROC))
    lesson.FOLDERS.append(folder.resolve() / LESSONS)
    with _within(LESSONS):
        for path in lesson.lesson_files().values():
            if path.parent == lesson.FOLDERS[-1]:
                _require_true(path)
    if (folder / DEMO).exists():
        demo = read_demo(folder / DEMO)
        proofread_demo(folder / DEMO)
        DEMOS.append(demo)


def _course(folder: Path) -> Course:
    if not (folder / COURSE).is_file():
        raise InputError(f"{folder} is no course folder: it has no {COURSE}. --new-course writes one to start from.")
    settings = Settings.read(folder / COURSE)
    if settings["version"].value not in (None, VERSION):
        raise settings["version"].error(f"This release reads course folders of version {VERSION}.")
    course = settings.build(Course)
    if not course.title.strip():
        raise settings["title"].error("The title is blank.")
    _require_names(folder)
    return course


def _require_names(folder: Path) -> None:
    """A misnamed file would be missed only in class. Beside a file of the right name, it is taken for a backup."""
    for path in sorted(folder.glob("[!.]*")):
        meant = f"{path.name.lower().partition('.')[0]}.toml"
        if path.name not in SETTINGS and path.suffix.lower() == ".toml":
            raise mistake(path.name, 1, f"A course has no such file. It reads {listing(SETTINGS)}.")
        if ".toml." in path.name.lower() and meant in SETTINGS and not (folder / meant).exists():
            raise mistake(path.name, 1, f"Rename this file to {meant}.")
    for path in sorted([*folder.glob("[!_.]*"), *folder.glob("[!_.]*/**/[!_.]*")]):
        meant = f"{LESSONS}/{re.sub(ENDINGS, '', path.name)}.md"
        if path.is_file() and _starts_like_a_lesson(path) and not (folder / meant).exists():
            raise mistake(path.relative_to(folder).as_posix(), 1, f"This looks like a lesson. Save it as {meant}.")


def _starts_like_a_lesson(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(len(lesson.FENCE)) == lesson.FENCE
    return False


@contextmanager
def _within(subfolder: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{subfolder}/{error}") from None


def _require_true(path: Path) -> None:
    """A class must not be taught an answer that its own numbers contradict."""
    found, lines = lesson.Lesson.read(path), read_text(path).split("\n")
    conditions = [(claim, found.state) for claim in found.claims]
    conditions += [(answer.holds, each.state) for each in found.quiz for answer in each.answers if answer.holds]
    for condition, state in conditions:
        line = next((number for number, text in enumerate(lines, 1) if condition in text), 1)
        try:
            if not placeholders.holds(condition, state):
                raise InputError(
                    f"The condition {condition} is false: it comes to {placeholders.fill(condition, state)}."
                )
        except InputError as error:
            raise mistake(path.name, line, error) from None
