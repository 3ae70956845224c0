"""Which row of a grid names the columns."""

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.readers.dates import is_date
from ppc_core.readers.grid import ONE_COLUMN, SPACES, TOP_ROWS, Grid
from ppc_core.readers.values import is_missing, is_number

# What people write where a measurement should be: <0.5, 12a, K2A, ND.
READING = (
    r"(?i)[<>≤≥~].*|[-+]?[0-9].*|[a-z][0-9][a-z]|n\.?/?d\.?|b[dq]l|b?l{1,2}o[dq]|"
    r"not detected|trace|absent|pending|refused|unknown|none"
)
CODE = r"[A-Z]+[-_]?[0-9][A-Z0-9]*"
YEAR = r"(1[6-9]|20)[0-9]{2}"
MEASURE = (
    r"[kcdmµμunp]?(?:g|m|l|s|mol|hz|pa|j|w|v)[23²³]?|secs?|seconds|mins?|minutes|h|hrs?|hours|d|days|wks?|weeks|months|"
    r"yrs?|years|lbs?|oz|in|inches|ft|mi|mph|ha|mmhg|bpm|ppm|ppb|k?cal|i?u|°[cf]?|deg ?[cf]|%|[$€£]|usd|eur|gbp"
)
UNIT = rf"(?i)[(\[].*[a-zµμ%°$€£].*[)\]]|(?:{MEASURE})(?:/(?:{MEASURE}))*"  # anything in brackets, or as in mg/dl
CHOOSE = "Choose the header (header= in Python)"


def shape_of(cells: pd.Series) -> pd.Series:
    """Serial labels such as w1 and w12 share a shape."""
    return cells.str.replace("[0-9]+", "0", regex=True)


class Top:
    """The first rows of a grid. Its arrays are (row, column), and rows are counted from 0."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.cells = grid, grid.cells[:TOP_ROWS]
        self.lines = self.cells.index
        # Where only spaces separate the fields, a title can be as wide as the table.
        self.titles_look_wide = grid.separator in (SPACES, ONE_COLUMN)
        flat = pd.Series(self.cells.to_numpy().ravel(), dtype="str")
        filled, self.dates, numbers, missing, self.readings, self.years = (
            found.to_numpy(bool).reshape(self.cells.shape)
            for found in (
                flat != "",
                is_date(flat),
                is_number(flat),
                is_missing(flat),
                flat.str.fullmatch(READING),
                flat.str.fullmatch(YEAR),
            )
        )
        self.numbers = numbers | self.dates
        self.words = ~self.numbers & ~missing
        self.filled = filled
        self.comments = self._comments()
        self.wide = self._wide()
        below = np.flatnonzero(self.wide)[1:]
        numbers_below = self.numbers[below].sum(axis=0)
        self.numeric = (numbers_below > 0) & (numbers_below >= self.words[below].sum(axis=0))

    def _comments(self) -> np.ndarray:
        """The lines that start the file with #. The last of them may yet be the header, as in “# of eggs,mass”."""
        starts = self.cells.iloc[:, 0].str.startswith("#").to_numpy(bool)
        if not self.numbers.any() or starts[len(starts) // 2 :].all():  # then they are labels such as #1
            return np.zeros_like(starts)
        return np.logical_and.accumulate(starts)

    def _wide(self) -> np.ndarray:
        """Whether a row reaches across the columns that most rows of numbers fill."""
        with_numbers = self.numbers.any(axis=1) & ~self.comments
        usual = self.filled[with_numbers if with_numbers.any() else slice(None)].mean(axis=0) > 0.5
        if self.grid.separator == SPACES:
            return (self.filled == usual).all(axis=1) & ~self.comments
        if usual.sum() > 1:
            usual[usual.argmax()] = False  # row names need no heading
        return self.filled[:, usual].all(axis=1) & ~self.comments

    def has_names(self, row: int) -> bool:
        """Whether it has a word above a column of numbers, or years or dates above other numbers."""
        if not self.numeric.any():
            return not self.numbers[row].all()
        if (self.words[row] & ~self.readings[row])[self.numeric].any():
            return True
        if not self.numbers[row].any():
            return bool(self.words[row, self.numeric].any())
        return self._has_years(row)

    def _has_years(self, row: int) -> bool:
        times, numbers = self.years | self.dates, self.numbers[row]
        if not times[row, numbers].all() or self.cells.shape[1] == 1:
            return False
        # Among other numbers a few may look like years, but the names run in order and have no column of years below.
        years = self.cells.iloc[row, self.years[row]].astype(int)
        in_order = years.is_unique and (years.is_monotonic_increasing or years.is_monotonic_decreasing)
        below = times[row + 1 :, numbers] | ~self.numbers[row + 1 :, numbers]
        is_alone = numbers.sum() == 1
        return in_order and not (times[row + 1 :, numbers].any() if is_alone else below.all())

    def is_data(self, row: int) -> bool:
        """Whether it holds a number, a reading such as <0.5, or a label like one further down its column."""
        if self.numbers[row].any() or self.readings[row, self.numeric].any():
            return True
        if not self.words[row, self.numeric].any() and self.numeric.any():
            return True
        if not self.titles_look_wide and self.cells.iloc[row, self.numeric].str.fullmatch(CODE).any():
            return True
        cells, below = self.cells.iloc[row], self.cells[row + 1 :]
        below = below[below.ne(cells).any(axis=1)]  # a header may be repeated whole
        shapes = shape_of(cells)
        return any(shape_of(below[column]).eq(shapes[column]).any() for column in cells.index[self.words[row]])

    def may_be_title(self, row: int) -> bool:
        """Rather than the upper of two headers: it holds one number, such as a year, or has more fields than data."""
        fields = self.grid.fields
        is_longer = fields is not None and fields[self.lines[row]] > fields[self.lines[row + 1 :]].max()
        return bool(self.titles_look_wide or self.numbers[row].sum() == 1 or is_longer)

    def follows_gap(self, row: int) -> bool:
        return row > 0 and self.lines[row] - self.lines[row - 1] > 1


def find_header(grid: Grid) -> int:
    """The number of the first row that reaches across the table and holds names."""
    top = Top(grid)
    wide = np.flatnonzero(top.wide)
    if not len(wide):
        return int(top.lines[0])
    row = _after_preamble(top, wide)
    if top.may_be_title(row) and _has_more_names(top, row) and top.wide[row + 1]:
        row += 1
    elif not top.has_names(row) or _follows_short_header(top, row):
        return _header_above(top, row)
    if _has_more_names(top, row) or _may_be_title_of_years(top, row):
        raise InputError(
            f"{grid.unit.capitalize()}s {top.lines[row]} and {top.lines[row + 1]} both look like headers. {CHOOSE}, "
            "or keep one row of column names. A row of units is skipped if each is in brackets."
        )
    return int(top.lines[row])


def _after_preamble(top: Top, wide: np.ndarray) -> int:
    """The first wide row, or a later row of names that an empty row or a list of “key:” rows sets apart."""
    keys = top.cells.iloc[:, 0].str.endswith(":").to_numpy(bool)
    for place, row in enumerate(wide[1:], 1):
        above = wide[:place]
        is_table = place > 2 and top.numbers[above[1:]].any(axis=1).all() and not keys[above].all()
        if is_table:
            break
        if (top.follows_gap(row) or keys[above].all()) and not keys[row] and top.numeric.any():
            has_years = top.numbers[row].sum() > 1 and not top.numbers[above].any() and top.has_names(row)
            if not top.is_data(row) or (has_years and not top.has_names(above[0])):
                return int(row)
    return int(wide[0])


def _has_more_names(top: Top, row: int) -> bool:
    below = row + 1
    if below >= len(top.lines) or not top.numeric.any() or top.cells.iloc[below].equals(top.cells.iloc[row]):
        return False
    is_comment = top.cells.iloc[below, 0].startswith("#")
    return not is_comment and not top.is_data(below) and not has_units(top.grid, top.lines[row])


def has_units(grid: Grid, header: int) -> bool:
    """Whether the row below a header of distinct names holds only units, one of them above numbers."""
    rows = grid.cells.loc[header:][:TOP_ROWS]
    if len(rows) < 2:
        return False
    names, cells, below = rows.iloc[0], rows.iloc[1], rows[2:]
    units = cells[~is_missing(cells) & (cells != names)]  # a name may be merged over both rows
    if not units.str.fullmatch(UNIT).all() or not names[names != ""].is_unique or names[units.index].eq("").any():
        return False
    return any(is_number(below[column]).any() for column in units.index)


def _may_be_title_of_years(top: Top, row: int) -> bool:
    """The next row is either a header of years, or data that look like years as no later row does."""
    below = row + 1
    if not top.titles_look_wide or below + 1 >= len(top.lines) or top.years[below].sum() < 2:
        return False
    return top.has_names(below) and not top.years[below + 1 :, top.years[below]].any()


def _follows_short_header(top: Top, row: int) -> bool:
    """R's write.table gives the row names no heading, so the first wide row is data, whatever words it holds."""
    fields = top.grid.fields
    if fields is None or row == 0 or top.follows_gap(row) or not top.grid.quoted:
        return False
    return fields[top.lines[row - 1]] == fields[top.lines[row]] - 1 and (top.is_data(row) or not top.numeric.any())


def _header_above(top: Top, row: int) -> int:
    """The first wide row is data, so the row above it is a header that leaves some column unnamed."""
    if row > 0 and (top.words | top.years)[row - 1].any():
        names, fields = top.filled[row - 1].sum(), top.filled[row].sum()
        is_prose = top.grid.separator == SPACES and not top.comments[row - 1] and names > fields
        if (names > 1 or fields <= 2) and not is_prose:
            return int(top.lines[row - 1])
    raise InputError(
        f"{top.grid.unit.capitalize()} {top.lines[row]} holds numbers where column names should be. Add a header "
        "row, or choose one; choose 0 if there is none (header= in Python)."
    )


def is_vector(grid: Grid) -> bool:
    """Whether the grid is one bare column or row of numbers."""
    if 1 not in grid.cells.shape:
        return False
    first = pd.Series(grid.cells[:TOP_ROWS].to_numpy().ravel(), dtype="str")
    return bool((is_number(first) | is_missing(first)).all() and is_number(first).sum() > 1)
