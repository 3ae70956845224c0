"""Settings that people write in TOML. Every mistake is reported with its file and line."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ppc_core.errors import InputError
from ppc_core.language.evaluation import unknown

Key = str | int  # a name in a table, or a place in an array
Built = TypeVar("Built")
IN_WORDS = {
    str: "text in quotes",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list in [brackets]",
    dict: "a table of names and values",
}
FOR_A_BACKSLASH = " For a backslash, use 'single quotes'."
# In double quotes, TOML turns LaTeX's \beta, \frac, \theta, \rho and \nu into a control character and some letters.
SWALLOWED_BACKSLASH = re.compile(r"[\b\f][a-z]|\$[^$\n]*(?:[\t\r][a-z]|\n(?:u|e|eq|abla)\b)[^$\n]*\$")


def mistake(file: str, line: int, message: object) -> InputError:
    return InputError(f"{file}, line {line}: {message}")


def read_text(path: Path) -> str:
    """UTF-8, with or without the mark that Windows puts first."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise mistake(path.name, line, "This is not UTF-8 text. Save the file with that encoding.") from None
    except OSError as error:
        raise mistake(path.name, 1, f"The file cannot be read: {error.strerror}.") from None


@dataclass(frozen=True)
class Settings:
    """The value at `path` in a TOML file: `settings["models"][2]["formula"]` knows that formula and its line."""

    value: Any
    file: str
    text: str
    path: tuple[Key, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Settings":
        return cls.parse(read_text(path), path.name)

    @classmethod
    def parse(cls, text: str, file: str, first_line: int = 1) -> "Settings":
        """`first_line` is where the text starts in its file."""
        text = "\n" * (first_line - 1) + text
        try:
            return cls(tomllib.loads(text), file, text)
        except tomllib.TOMLDecodeError as error:
            reason, _, where = str(error).rpartition(" (at ")
            place = re.match(r"line (\d+)", where)
            # What is never closed is noticed only at the end; the mistake is where it was opened.
            line = int(place[1]) if place else max(start for start, _ in _statements(text + "\n"))
            advice = FOR_A_BACKSLASH if "\\" in reason or "hex" in reason else ""
            if re.search(r"[=\[,]\s*[“”„‘’]", text.split("\n")[line - 1]):
                advice = ' Put text in straight quotes, ", not curly ones.'
            raise mistake(file, line, f"This is not valid TOML. {reason}.{advice}") from None

    def __getitem__(self, key: Key) -> "Settings":
        """A name that is missing has the value None, and the line of its table."""
        value = self.value.get(key) if isinstance(self.value, dict) else self.value[key]
        return replace(self, value=value, path=(*self.path, key))

    def __iter__(self) -> Iterator["Settings"]:
        """The items of an array, or the values of a table."""
        keys = self.value if isinstance(self.value, dict) else range(len(self.value or ()))
        return (self[key] for key in keys)

    def line(self, containing: str = "") -> int:
        """Where the value starts or, in a long text, the first line from there that holds `containing`."""
        path = self.path[:-1] if self.value is None else self.path
        lines = self.text.split("\n")
        start = next(at for at, line in enumerate([*lines, "end"], 1) if line.strip())
        if path:
            start = next((at for at, known in _statements(self.text) if _has(known, path)), start)
        return next((at for at, line in enumerate(lines[start - 1 :], start) if containing in line), start)

    def error(self, message: object, containing: str = "") -> InputError:
        return mistake(self.file, self.line(containing), message)

    @contextmanager
    def blamed(self, containing: str = "") -> Iterator[None]:
        """Gives this value's file and line to an InputError."""
        try:
            yield
        except InputError as error:
            raise self.error(error, containing) from None

    def require_one_of(self, known: Collection[str], what: str) -> None:
        if self.value not in known:
            raise self.error(unknown(what, self.value, list(known)))

    def build(self, kind: type[Built], **given: object) -> Built:
        """A dataclass from this table, which must suit its fields. Those that are `given` may not be in it."""
        self._require(dict)
        wanted = {each.name: each for each in fields(kind) if each.init and each.name not in given}  # type: ignore[arg-type]
        for name in self.value:
            if name not in wanted:
                raise self[name].error(unknown("setting", name, list(wanted)))
        for name, each in wanted.items():
            if name not in self.value and each.default is MISSING and each.default_factory is MISSING:
                raise self.error(f"The setting “{name}” is missing.")
        types = get_type_hints(kind)
        return kind(**{name: self[name].typed(types[name]) for name in self.value}, **given)

    def typed(self, kind: Any) -> Any:
        """The value as text, a number or a truth value; a dataclass; or a list, tuple or mapping of those."""
        container, parts = get_origin(kind), get_args(kind)
        if kind is Any:
            return self.value
        if type(None) in parts:  # TOML has no None
            return self.typed(parts[0])
        if isinstance(kind, type) and is_dataclass(kind):
            return self.build(kind)
        if container in (dict, Mapping):
            self._require(dict)
            return {name: self[name].typed(parts[1]) for name in self.value}
        if container in (list, tuple, Sequence):
            self._require(list)
            items = [item.typed(parts[0]) for item in self]
            return items if container is list else tuple(items)
        if kind is float and type(self.value) is int:
            return float(self.value)
        self._require(kind)
        if kind is str and SWALLOWED_BACKSLASH.search(self.value):
            raise self.error(f"TOML takes the backslash in this formula for a control character.{FOR_A_BACKSLASH}")
        return self.value

    def _require(self, kind: type) -> None:
        if type(self.value) is not kind:
            name = next((key for key in reversed(self.path) if isinstance(key, str)), "")
            subject = f"Each item of “{name}”" if self.path and isinstance(self.path[-1], int) else f"“{name}”"
            found = self.value if type(self.value) is float else IN_WORDS.get(type(self.value), "a date or time")
            raise self.error(f"{subject} must be {IN_WORDS[kind]}, not {found}.")


def _statements(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """The first line of each statement, and all that is known by its end.

    tomllib keeps no positions, so ever longer beginnings are parsed. That is slow, but only a mistake asks for it.
    """
    lines, start = text.split("\n"), 1
    known: dict[str, Any] = {}
    for end in range(1, len(lines) + 1):
        for closing in ("", "\n]"):  # closing an array that is still open gives each item its own line
            with suppress(tomllib.TOMLDecodeError):
                known = tomllib.loads("\n".join(lines[:end]) + closing)
                yield start, known
                start = end + 1
                break
    if start <= len(lines):
        yield start, known


def _has(known: Any, path: tuple[Key, ...]) -> bool:
    try:
        for key in path:
            known = known[key]
    except LookupError:
        return False
    return True
