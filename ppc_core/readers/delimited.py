"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from ppc_core.errors import InputError
from ppc_core.limits import MAX_COLUMNS, MAX_ROWS
from ppc_core.readers.files import lines_of
from ppc_core.readers.grid import MOST_GRID_ROWS, ONE_COLUMN, SPACES, TOP_ROWS, Grid, plain_cells
from ppc_core.readers.values import ANY_NUMBER, MISSING_AMONG_NUMBERS

SEPARATORS = ("\t", ";", "|", ",", SPACES, ONE_COLUMN)  # the likelier to be a separator rather than text, the earlier
QUOTED = re.compile(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"')
PUNCTUATION = re.compile(r"[;|]|(?<!\d),|,(?!\d)")  # a comma between digits may be part of a number
VALUE = re.compile(r'"|[-+]?[\d.,]+(?:[eE][-+]?\d+)?')  # a quotation mark stands for quoted text
SEVERAL_VALUES = re.compile(f"(?:{VALUE.pattern})(?: +(?:{VALUE.pattern}))+")
NUMBER = re.compile(ANY_NUMBER)
SAMPLE_CHARACTERS = 4_000_000  # enough for the top rows of the widest table
END = "\0"  # stands after the last line; text never holds it


def find_separator(text: str) -> str:
    """The separator that splits the most lines into the same number of fields.

    In a tie, one that leaves several numbers in a field loses, and then the earlier in `SEPARATORS` wins.
    """
    unquoted = io.StringIO(QUOTED.sub('"', text[:SAMPLE_CHARACTERS]), newline=None)
    lines = list(islice((line.strip(" \n") for line in unquoted if line.strip()), TOP_ROWS))
    lines = [line for line in lines if not line.startswith("# ")] or lines
    agreeing = {separator: _agreeing_lines(lines, separator) for separator in SEPARATORS}
    most = max(agreeing.values())
    if not most:
        return ONE_COLUMN
    tied = [separator for separator in SEPARATORS if agreeing[separator] == most]
    return tied[0] if len(tied) == 1 else min(tied, key=lambda separator: _crowded_fields(lines, separator))


def _split(line: str, separator: str) -> list[str]:
    if separator == ONE_COLUMN:
        return [line]
    return line.split(None if separator == SPACES else separator)


def _agreeing_lines(lines: list[str], separator: str) -> int:
    if separator == ONE_COLUMN:
        return _single_values(lines)
    splittable = [line for line in lines if separator != SPACES or not PUNCTUATION.search(line)]
    widths = [len(_split(line, separator)) for line in splittable]
    count = max(Counter(width for width in widths if width > 1).values(), default=0)
    if separator != SPACES or count in (0, len(lines)):
        return count
    # Labels hold spaces too. So uneven lines need numbers or quotes among them, or must all be titles.
    has_values = any(VALUE.fullmatch(field) for line in splittable for field in line.split())
    follows_title = widths[0] > 1 and len(set(widths[-count:])) == 1
    return count if count > 1 and (has_values or follows_title) else 0


def _single_values(lines: list[str]) -> int:
    """The lines that are one value, and their heading. In a file of one column, 1,5 is a number."""
    single = [line == '"' or line.lower() in MISSING_AMONG_NUMBERS or bool(NUMBER.fullmatch(line)) for line in lines]
    first = single.index(True) if any(single) else 0
    has_heading = first > 0 and "," not in lines[first - 1]
    return sum(single) + has_heading


def _crowded_fields(lines: list[str], separator: str) -> int:
    fields = (field.strip() for line in lines for field in _split(line, separator))
    return sum(bool(SEVERAL_VALUES.fullmatch(field)) and not NUMBER.fullmatch(field) for field in fields)


def read_grid(text: str, separator: str | None = None, first: int = 1, last: int | None = None) -> Grid:
    """The lines from `first` to `last`, split at the separator."""
    if first > 1 or last:
        text = "".join(islice(lines_of(text), first - 1, last))
    if separator is None:
        separator = find_separator(text)
    cells, fields = plain_cells(_within_rows(_rows(text, separator, first)))
    quoted = text.startswith('"', text.rstrip().rfind("\n") + 1)
    return Grid(cells, separator=separator, fields=fields, quoted=quoted)


def _within_rows(rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
    yield from islice(rows, MOST_GRID_ROWS)
    if next(rows, None):
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}. Take a sample.")


def _rows(text: str, separator: str, first: int) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line that it starts on. Quoted text may run over several lines."""
    lines = lines_of(text)
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(chain(lines, [END]), delimiter=separator or "\x1f", skipinitialspace=True)
    start = first
    try:
        for row in reader:
            if row and row[-1].endswith(END):
                break
            if any(row):
                if len(row) > MAX_COLUMNS:
                    row = _within_columns(row)
                yield start, row
            start = first + reader.line_num
    except csv.Error:
        raise InputError(
            f"A field in line {start} is longer than {csv.field_size_limit():,} characters. Check the separator, and "
            "look for a quotation mark that is never closed."
        ) from None
    if row != [END]:
        raise InputError(f"A quotation mark in line {start} is opened and never closed. Close or remove it.")


def _within_columns(row: list[str]) -> list[str]:
    """A sheet saved whole may end each line in thousands of empty fields."""
    if any(row[MAX_COLUMNS:]):
        raise InputError(f"The table has {len(row):,} columns; the limit is {MAX_COLUMNS:,}.")
    return row[:MAX_COLUMNS]
