"""The table that an R script reads. Users' names and labels reach its code only as plain letters and digits."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.export.csv import written
from ppc_core.language.categories import Categories

DATA_FILE = "data.csv"
LINE_WIDTH, LONGEST_NAME = 100, 40
# R's own words, and those that mean something else in a formula of brms or to read.csv.
RESERVED = (
    *("if", "else", "repeat", "while", "function", "for", "next", "break", "in"),
    *("TRUE", "FALSE", "NULL", "Inf", "NaN", "NA", "Intercept", "intercept"),
)
SIGNS = str.maketrans({"+": " plus ", "<": " lt ", ">": " gt "})
# Letters that are no plain letter with an accent, so that decomposing them would lose them.
LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "µ": "u", "μ": "u"}
SPELLINGS = str.maketrans(LETTERS | {letter.upper(): LETTERS[letter].title() for letter in "æœøłđðþ"})


class NotInR(Exception):
    """A part that the script cannot make. The message says which."""


def number(value: float) -> str:
    return "Inf" if value == np.inf else f"{value:.15g}"


def comment(text: str) -> str:
    """No character of the text can end the comment."""
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    return textwrap.fill(printable, LINE_WIDTH, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)


def vector(items: Iterable[str]) -> str:
    return textwrap.fill(f"c({', '.join(items)})", LINE_WIDTH, subsequent_indent="  ", break_long_words=False)


def plain(text: str, taken: Collection[str], joint: str = "_", is_name: bool = True) -> str:
    """Its words in ASCII, and a number if that is taken. A name must start with a letter; a label need not."""
    letters = unicodedata.normalize("NFKD", text.translate(SIGNS | SPELLINGS))
    words = re.findall(r"[A-Za-z0-9]+", "".join(sign for sign in letters if not unicodedata.combining(sign)))
    stem = joint.join(words)[:LONGEST_NAME].rstrip("_")
    if not stem or (is_name and stem[0].isdigit()):
        stem = f"x{stem}"
    found, count = stem, 1
    while found in taken or (is_name and found in RESERVED) or found == "NA":
        count += 1
        found = f"{stem}{joint}{count}"
    return found


def quoted(text: str) -> str:
    """An R string for people to read. It keeps only signs that need no escape and that every locale has."""
    letters = (
        unicodedata.normalize("NFKD", text.replace("−", "-").translate(SPELLINGS)).encode("ascii", "ignore").decode()
    )
    return '"' + re.sub(r"[^\w %,./()\[\]<>=!&|^*+-]", "", letters) + '"'


class RTable:
    """Columns join it as the script comes to need them."""

    def __init__(self) -> None:
        self.columns: dict[str, Array | Categories] = {}
        self._meanings: dict[str, str] = {}
        self._labels: dict[str, dict[str, str]] = {}  # for each factor, its labels in R by its own

    def add(self, meaning: str, values: Array | Categories) -> str:
        """The column's name in R."""
        values = values if isinstance(values, Categories) else np.asarray(values, dtype=float)
        for name, known in self.columns.items():
            if self._meanings[name] == meaning and _are_equal(known, values):
                return name
        name = plain(meaning, self.columns)
        self.columns[name], self._meanings[name] = values, meaning
        if isinstance(values, Categories):
            labels, taken = {}, set[str]()
            for level in values.levels:
                labels[level] = plain(level, taken, is_name=False)
                taken.add(labels[level])
            self._labels[name] = labels
        return name

    def label(self, column: str, level: str) -> str:
        return self._labels[column][level]

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(values.codes, list(self._labels[name].values()))
                if isinstance(values, Categories)
                else values
                for name, values in self.columns.items()
            }
        )

    def csv(self) -> bytes:
        return written(self.frame(), b"", "\n", missing="NA")

    def code(self) -> str:
        lines = [comment(f"{name} is {meaning}") for name, meaning in self._meanings.items() if name != meaning]
        classes = vector(f'{name} = "character"' for name in self._labels)
        lines.append(f'data <- read.csv("{DATA_FILE}"{f", colClasses = {classes}" if self._labels else ""})')
        for name, labels in self._labels.items():
            levels = vector(f'"{label}"' for label in labels.values())
            lines.append(f"data${name} <- factor(data${name}, {levels})")
        return "\n".join(lines)


def _are_equal(first: Array | Categories, second: Array | Categories) -> bool:
    if isinstance(first, Categories) and isinstance(second, Categories):
        return first.levels == second.levels and np.array_equal(first.codes, second.codes)
    if isinstance(first, Categories) or isinstance(second, Categories):
        return False
    return np.array_equal(first, second, equal_nan=True)
