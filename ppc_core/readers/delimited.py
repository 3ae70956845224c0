"""Delimited text as a grid of cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.limits import MAX_COLUMNS, MAX_ROWS

SEPARATORS = ("\t", ";", "|", ",")  # the likelier to be a separator rather than text, the earlier
NO_SEPARATOR = "\x1f"
SAMPLE_LINES = 200


def _sample(text: str, separator: str) -> list[list[str]]:
    lines = (line.strip(" \r\n") for line in io.StringIO(text[:4_000_000], newline=None))
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(islice((row for row in rows if any(row)), SAMPLE_LINES))


def find_separator(text: str) -> str:
    """The separator that splits the most lines into the same number of fields."""
    agreeing: dict[str, int] = {}
    for separator in (*SEPARATORS, " "):
        widths = [len(row) for row in _sample(text, separator)]
        count = max(Counter(width for width in widths if width > 1).values(), default=0)
        if count >= max(1, 0.4 * len(widths)) and (separator != " " or (not agreeing and count > 1)):
            agreeing[separator] = count
    lines = [row[0] for row in _sample(text, NO_SEPARATOR)]
    numbers = [bool(re.fullmatch(r"[-+−]?[\d.]+(,\d+)?", line)) for line in lines]
    # One column of numbers, perhaps with decimal commas or below a title.
    if (
        any(numbers)
        and (first := numbers.index(True))
        and "," not in lines[first - 1]
        and sum(numbers) > 0.6 * (len(lines) - first)
    ):
        return NO_SEPARATOR
    return max(agreeing, key=agreeing.__getitem__, default=NO_SEPARATOR)


def read_cells(text: str, separator: str) -> pd.DataFrame:
    """Every cell as text, indexed by line number."""
    sample = _sample(text, separator)
    width = max(map(len, sample), default=1)
    if width > MAX_COLUMNS:
        raise InputError(f"The table has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    if text.count("\n") > 6 * MAX_ROWS:  # a sheet saved whole may end in a million empty rows
        raise InputError(f"The table has more rows than the limit of {MAX_ROWS:,}. Take a sample.")
    try:
        cells = pd.read_csv(
            io.StringIO(f"{separator.join(['_'] * (width + 1))}\n{text}", newline=None),
            sep=r"\s+" if separator == " " else separator,
            header=None,
            dtype="str",
            na_filter=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        )[1:]
    except pd.errors.ParserError as error:
        if line := re.search(r"in line (\d+), saw (\d+)", str(error)):
            raise InputError(
                f"Line {int(line[1]) - 1} has {line[2]} fields, more than the header. Put quotes around text that "
                "holds the separator."
            ) from None
        raise InputError("A quotation mark is opened and never closed. Close or remove it.") from None
    # R's write.table gives its row names no heading.
    if (
        separator in " \t"
        and len(sample) > 1
        and len(sample[0]) == width - 1 > 1
        and any(re.fullmatch(r"[-\d.,]+", cell) for cell in sample[1])
        and {len(row) for row in sample[1:]} == {width}
    ):
        top = cells.ne("").any(axis=1).idxmax()
        cells.loc[top] = ["", *sample[0], ""]
    return cells
