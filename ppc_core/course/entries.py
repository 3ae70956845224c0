"""What a course's data sets and studies both have: a key and a file."""

import re
from pathlib import Path

from ppc_core.errors import InputError, listing
from ppc_core.settings import Settings

FILES = "data"
KEY = re.compile(r"[A-Za-z0-9_-]+")


def require_key(where: Settings, key: str, is_taken: bool) -> None:
    if not KEY.fullmatch(key):
        raise where.error(f"The key “{key}” goes into links, so it may have only letters, digits, _ and -.")
    if is_taken:
        raise where.error(f"The key “{key}” is taken. Choose another.")


def data_file(course: Path, name: str) -> Path:
    """Every visitor can download a course's data, so a course from elsewhere must not reach other files."""
    folder = course / FILES
    path = folder / name
    if not path.resolve().is_relative_to(course.resolve() / FILES):
        raise InputError(f"{name} lies outside the course's folder {FILES}/. Copy it there.")
    if not folder.is_dir():
        raise InputError(f"{name} belongs in a folder called {FILES}, in lower case, which the course does not have.")
    if not path.is_file():
        there = listing(sorted(each.name for each in folder.glob("[!.]*"))) or "nothing"
        raise InputError(f"There is no file {name} in {FILES}/, which holds: {there}.")
    return path
