"""Summaries and notes below a table. A row is left out only on the evidence of its own cells."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.readers.dates import is_date
from ppc_core.readers.grid import CLOSING_ROWS, SPACES, TOP_ROWS, Grid
from ppc_core.readers.header import shape_of
from ppc_core.readers.values import NUMBER, bare, is_missing, is_number, to_numbers

Statistic = Callable[[Array], float]
# A sum of fewer values could match by chance, as 3 does below 1 and 2.
LEAST_SUMMED = 5  # in a row whose label says nothing
LEAST_IN_TOTAL = 3  # in a row called Total, of which only some numbers are sums, or one below an empty row
NOTE = r"(?i)#( |$)|[*†]|(source|notes?)\b|n ?= ?[0-9]|[^:]*[^0-9:]:( |$)"
WITH_SPREAD = r"^([-+0-9.,]+) ?(?:\([0-9.,]+\)|± ?[0-9.,]+)$"  # 5.0 (2.6) is read as its mean
CHOOSE = "choose the last row (last_row= in Python)"


def _sample_sd(values: Array) -> float:
    return float(np.std(values, ddof=1))


# The words that announce a summary, and what each may stand for.
TOTALS = r"(?:sub)?totale?s?|sums?|summe|somme|suma|gesamt|totaal"
MEANS = r"means?|averages?|avg|mittelwert|moyenne|media"
SUMMARIES: dict[str, tuple[Statistic, ...]] = {
    r"se|sem|(std|standard) ?err(or)?": (lambda values: _sample_sd(values) / np.sqrt(len(values)),),
    r"s ?d|std|(std?|standard) ?dev(iation)?": (_sample_sd, np.std),
    r"var(iance)?": (lambda values: _sample_sd(values) ** 2, np.var),
    r"n|count|number|anzahl": (len,),
    r"min(imum)?|lowest|smallest": (np.min,),
    r"max(imum)?|highest|largest": (np.max,),
    r"range": (np.ptp,),
    r"median": (np.median,),
    MEANS: (np.mean,),
    TOTALS: (np.sum,),
    r"all|overall": (np.sum, np.mean, len),
}
STATISTICS = [statistic for statistics in SUMMARIES.values() for statistic in statistics]


def _announced(label: str) -> list[Statistic]:
    words = re.sub(r"[\W_]+", " ", label.lower())
    return [each for pattern, statistics in SUMMARIES.items() if _says(words, pattern) for each in statistics]


def _says(label: str, pattern: str) -> bool:
    return bool(re.search(rf"(?i)\b(?:{pattern})\b", label))


def _last_digit(text: str, mark: str) -> float:
    """The worth of a number's last digit: 0.01 for 2.58."""
    digits, _, exponent = text.lower().partition("e")
    return float(f"1e{exponent or 0}") * 10.0 ** -len(digits.partition(mark)[2])


@dataclass(frozen=True, eq=False)
class Figure:
    """A number in a closing row, beside the numbers of its column. Rounding may have moved it by half its `digit`."""

    value: float
    digit: float
    above: Array
    digit_above: float

    def equals(self, statistic: Statistic) -> bool:
        slack = self.digit / 2
        if statistic is np.sum and self.digit_above < 1:  # its parts were rounded too
            slack += self.digit_above / 2 * np.sqrt(len(self.above))
        with np.errstate(all="ignore"):
            return bool(np.isclose(self.value, statistic(self.above), rtol=1e-9, atol=slack * (1 + 1e-9)))

    @property
    def count(self) -> int:
        """Of the values that add anything to a sum."""
        return int(np.count_nonzero(self.above))

    @property
    def is_telling_sum(self) -> bool:
        """A sum that no single value reaches."""
        return self.value > self.above.max() and self.equals(np.sum)

    @property
    def is_telling_mean(self) -> bool:
        """A mean or sd with more decimals than the data have."""
        return self.digit < self.digit_above and (self.equals(np.mean) or self.equals(_sample_sd))


class Closing:
    """The last rows of a table's body. Rows are counted from 0, and `end` is the first that is not data."""

    def __init__(self, body: pd.DataFrame, grid: Grid) -> None:
        self.body, self.grid = body, grid
        self.first = max(1, len(body) - CLOSING_ROWS)
        last = body[self.first :]
        flat = pd.Series(last.to_numpy().ravel(), dtype="str").str.replace(WITH_SPREAD, r"\1", regex=True)
        self.texts = flat.to_numpy().reshape(last.shape)
        self.numbers = is_number(flat).to_numpy(bool).reshape(last.shape)
        self.words = ~self.numbers & ~is_missing(flat).to_numpy(bool).reshape(last.shape)
        self._columns: dict[tuple[int, str], tuple[Array, Array]] = {}

    def label(self, row: int) -> tuple[int, str]:
        """The column and text of the row's first word, or else its first cell."""
        column = int(self.words[row - self.first].argmax())
        return column, self.texts[row - self.first, column]

    def _nearby(self, column: int, end: int) -> pd.Series:
        return self.body.iloc[max(0, end - TOP_ROWS) : end, column]

    def has_own_label(self, row: int, end: int) -> bool:
        """Whether its label, which may be blank, is unlike those of the data."""
        column, label = self.label(row)
        if label and not self.words[row - self.first, column]:
            return False
        return not shape_of(self._nearby(column, end)).eq(re.sub("[0-9]+", "0", label)).any()

    def _column(self, column: int, mark: str) -> tuple[Array, Array]:
        """Its numbers under this decimal mark, and how many decimals each has."""
        if (column, mark) not in self._columns:
            texts = bare(self.body.iloc[:, column])
            texts = texts.where(texts.str.fullmatch(NUMBER[mark]))
            decimals = texts.str.replace(f"^[^{mark}]*[{mark}]?", "", regex=True).str.len().fillna(0)
            self._columns[column, mark] = to_numbers(texts, mark).to_numpy(), decimals.to_numpy()
        return self._columns[column, mark]

    def _figures(self, row: int, column: int, end: int) -> list[Figure]:
        """A cell's readings, with a decimal point and with a decimal comma."""
        figures, cell = [], bare(pd.Series([self.texts[row - self.first, column]], dtype="str"))
        for mark, pattern in NUMBER.items():
            if not re.fullmatch(pattern, cell[0]):
                continue
            values, decimals = self._column(column, mark)
            above = values[:end][~np.isnan(values[:end])]
            if len(above) > 1:
                digit_above = 10.0 ** -decimals[:end].max()
                figures.append(Figure(to_numbers(cell, mark)[0], _last_digit(cell[0], mark), above, digit_above))
            if not re.search("[.,]", cell[0]) and len(above) == end:  # the other mark would read it alike
                break
        # A reading that loses some of the column's numbers is not the column's.
        most = max((len(figure.above) for figure in figures), default=0)
        return [figure for figure in figures if len(figure.above) == most]

    def is_summary(self, row: int, end: int) -> bool:
        columns = self._number_columns(row)
        if self._is_bare(row) and self._is_bare_summary(row, end):
            return True
        if not columns or not self.has_own_label(row, end):
            return False
        label = self.label(row)[1]
        statistics = _announced(label)
        if statistics and all(self._equals_any(row, column, end, statistics) for column in columns):
            return True
        if _says(label, TOTALS):  # beside its sums, a row of totals may hold rates or means
            figures = (figure for column in columns for figure in self._figures(row, column, end))
            if any(figure.is_telling_sum and figure.count >= LEAST_IN_TOTAL for figure in figures):
                return True
        summed = 0
        for column in columns:
            telling = [each for each in self._figures(row, column, end) if each.is_telling_sum or each.is_telling_mean]
            if not telling:
                return False
            summed += telling[0].count
        return summed >= LEAST_SUMMED or not label

    def _equals_any(self, row: int, column: int, end: int, statistics: list[Statistic]) -> bool:
        return any(figure.equals(each) for figure in self._figures(row, column, end) for each in statistics)

    def _is_bare(self, row: int) -> bool:
        """Whether it has numbers and no label."""
        return bool(self.numbers[row - self.first].any() and not self.words[row - self.first].any())

    def _number_columns(self, row: int) -> list[int]:
        return np.flatnonzero(self.numbers[row - self.first]).tolist()

    def follows_gap(self, row: int) -> bool:
        return bool(self.body.index[row] - self.body.index[row - 1] > 1)

    def is_one_statistic(self, row: int, end: int) -> bool:
        """Whether it is a bare row of the columns' means, or of their maxima, and so on."""
        columns = self._number_columns(row)
        return self._is_bare(row) and any(
            all(self._equals_any(row, column, end, [statistic]) for column in columns) for statistic in STATISTICS
        )

    def _is_bare_summary(self, row: int, end: int) -> bool:
        """An extreme or a count could be data, so it takes more than a match to end the data."""
        is_apart = self.follows_gap(end)
        if self._is_telling(row, end, is_apart):
            return True
        if not (is_apart or row > end) or not self.is_one_statistic(row, end):
            return False
        return row > end or any(
            self._is_telling(other, end, is_apart) or self._is_new_statistic(other, end)
            for other in range(end, len(self.body))
        )

    def _is_telling(self, row: int, end: int, is_apart: bool) -> bool:
        """Whether its numbers are all telling sums or means. One sum alone needs an empty row above it."""
        columns = self._number_columns(row)
        may_be_sum = is_apart or len(columns) > 1
        least = LEAST_IN_TOTAL if is_apart else LEAST_SUMMED
        return bool(columns) and all(
            any(
                figure.count >= least and (figure.is_telling_mean or (may_be_sum and figure.is_telling_sum))
                for figure in self._figures(row, column, end)
            )
            for column in columns
        )

    def _is_new_statistic(self, row: int, end: int) -> bool:
        """Whether it is one statistic of several columns, with a number that its column does not hold."""
        columns = self._number_columns(row)
        figures = (figure for column in columns for figure in self._figures(row, column, end))
        return (
            len(columns) > 1
            and self.is_one_statistic(row, end)
            and any(figure.value not in figure.above for figure in figures)
        )

    def is_note(self, row: int, end: int) -> bool:
        words, numbers = self.words[row - self.first], self.numbers[row - self.first]
        column, label = self.label(row)
        if column > 0 or not words[0] or not self.has_own_label(row, end):
            return False
        above = self._nearby(0, end)
        if re.match(NOTE, label) and not any(re.match(NOTE, other) for other in above):
            return not self._fits_table(row, end)
        if numbers.any():
            return False
        if not re.search(r"\w", label):  # a rule, or the fence around pasted text
            return True
        if self.body.index[row] - self.body.index[end - 1] > row - end + 1:  # below an empty row
            return bool(is_number(self.body.iloc[end - 1]).any()) and (words.sum() == 1 or self._is_ragged(row, end))
        if self.body.shape[1] == 1:
            return False
        if self.is_lone_text(row):  # directly below other names, it may be a name with missing values
            return bool(row > end or self._is_ragged(row, end) or is_number(above).all() or is_date(above).all())
        return self.grid.separator == SPACES and self._is_ragged(row, end) and words.sum() > 1

    def is_lone_text(self, row: int) -> bool:
        """Whether the first of several cells holds words, and the others are empty."""
        texts = self.texts[row - self.first]
        return bool(len(texts) > 1 and self.words[row - self.first, 0] and (texts[1:] == "").all())

    def _is_ragged(self, row: int, end: int) -> bool:
        fields = self.grid.fields
        return fields is not None and fields[self.body.index[row]] != fields[self.body.index[end - 1]]

    def _fits_table(self, row: int, end: int) -> bool:
        """Whether it has numbers just where the last row of data has them."""
        numbers = self.numbers[row - self.first]
        return bool(numbers.any() and (numbers == is_number(self.body.iloc[end - 1]).to_numpy()).all())

    def sounds_like_summary(self, row: int) -> bool:
        has_numbers = self.numbers[row - self.first].any()
        return bool(has_numbers and _announced(self.label(row)[1]) and self.has_own_label(row, row))

    def is_margin(self, row: int, end: int) -> bool:
        return self.is_note(row, end) or self.is_summary(row, end)


def count_data_rows(body: pd.DataFrame, grid: Grid, notes: list[str]) -> int:
    """How many rows come before the closing summaries and notes."""
    closing = Closing(body, grid)
    count = len(body)
    for end in range(closing.first, len(body)):
        if not closing.is_margin(end, end):
            continue
        others = [row for row in range(end + 1, len(body)) if not closing.is_margin(row, end)]
        if not others:
            count = end
            break
        label = closing.label(end)[1]
        if _says(label, f"{TOTALS}|{MEANS}") and closing.is_summary(end, end):
            raise InputError(
                f"{grid.unit.capitalize()} {body.index[end]} (“{label}”) sums up the rows above it, but {grid.unit} "
                f"{body.index[others[0]]} does not. If the data end above it, {CHOOSE}. If it is a subtotal, delete "
                "the subtotals from the file."
            )
    if doubt := _doubtful_row(closing, count):
        row, reason = doubt
        notes.append(
            f"Kept {grid.unit} {body.index[row]} (“{closing.label(row)[1]}”) as data: {reason}. "
            f"To leave it out, {CHOOSE}."
        )
    return count


def _doubtful_row(closing: Closing, count: int) -> tuple[int, str] | None:
    """A row among the first `count` that may not be data, and why it stays."""
    last = count - 1
    if last < closing.first:
        return None
    if closing.sounds_like_summary(last):
        return last, "its numbers do not sum up the rows above"
    if closing.is_lone_text(last) and closing.has_own_label(last, last):
        return last, "it may be a name with missing values"
    for end in filter(closing.follows_gap, range(closing.first, count)):
        if all(closing.is_one_statistic(row, end) for row in range(end, count)):
            return end, "it may match a summary of the rows above by chance"
    return None


def find_subtotals(body: pd.DataFrame, grid: Grid) -> list[range]:
    """For each group in turn, the rows that sum it up, until a row called a total or a mean does not."""
    called = rf"(?i)\b(?:{TOTALS}|{MEANS})\b"
    ends = pd.concat([body[:TOP_ROWS], body[-CLOSING_ROWS:]])
    is_called = pd.Series(ends.to_numpy().ravel(), dtype="str").str.contains(called).to_numpy(bool)
    if not is_called.any():
        return []
    column = body.columns[is_called.reshape(ends.shape).any(axis=0).argmax()]
    labelled = body.loc[:, column:]  # a column before it may name the group, as in “North, Total”
    subtotals, start = [], 0
    for row in np.flatnonzero(body[column].str.contains(called)).tolist():
        if row < start:
            continue
        if row == start:
            break
        group = Closing(labelled[start : row + CLOSING_ROWS], grid)
        end = after = row - start
        while after < len(group.body) and _announced(group.label(after)[1]) and group.is_summary(after, end):
            after += 1
        if after == end:
            break
        start += after
        subtotals.append(range(row, start))
    return subtotals
