"""Columns of text as numbers, dates or labels."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown
from ppc_core.progress import with_progress
from ppc_core.readers.dates import LIKE_DATE, MONTH_AND_SHORT_YEAR, date_readings, is_date
from ppc_core.readers.values import MISSING, NUMBER, all_match, bare, is_missing, is_number, plain_numbers, to_numbers

NUMBERS, LABELS = "numbers", "labels"
CODE = r"0[0-9]+|[0-9]{17,}"  # as numbers, different ones could become equal
LARGEST_EXACT = 2**53


@dataclass(frozen=True)
class Choices:
    """What the user has said about the values, as `read_table` takes it."""

    decimal: str | None = None
    day_first: bool | None = None
    types: Mapping[str, str] = field(default_factory=dict)

    def check(self, columns: list[str]) -> None:
        if self.decimal not in (None, *NUMBER):
            raise InputError(f"The decimal mark is “.” or “,”, not “{self.decimal}”.")
        if self.day_first not in (None, True, False):
            raise InputError(f"day_first is True or False, not “{self.day_first}”.")
        for name, wanted in self.types.items():
            if name not in columns:
                raise unknown("column", name, columns)
            if wanted not in (NUMBERS, LABELS):
                raise InputError(f"A column holds numbers or labels, not “{wanted}”.")


def convert(cells: pd.DataFrame, separator: str | None, choices: Choices, notes: list[str]) -> pd.DataFrame:
    """`cells` are indexed by the file's own numbers. A sheet has no `separator`, and numbers with decimal points."""
    choices.check(list(cells))
    return Converter(cells, separator, choices, notes).table()


def whole_if_possible(values: Array) -> Array:
    is_whole = (np.abs(values) < LARGEST_EXACT).all() and (values == values.round()).all()
    return values.astype(np.int64) if is_whole else values


class Converter:
    """Reads all columns together, since one that can be read only one way settles those that can be read two ways."""

    def __init__(self, cells: pd.DataFrame, separator: str | None, choices: Choices, notes: list[str]) -> None:
        self.numbers, self.cells = cells.index, cells.reset_index(drop=True)
        self.separator, self.choices, self.notes = separator, choices, notes
        self.plain: dict[str, Array] = {}  # numbers that can be read only one way
        self.present: dict[str, pd.Series] = {}
        self.marks: dict[str, list[str]] = {}  # the decimal marks under which a column is all numbers
        self.dates: dict[str, dict[bool, pd.Series]] = {}  # its readings as dates, by whether the day comes first
        self.file_marks: set[str] = set()
        self.file_orders: set[bool] = set()
        for name in with_progress(list(self.cells), "Telling numbers from labels"):
            if choices.types.get(name) != LABELS:
                self._survey(name, self.cells[name])

    def _survey(self, name: str, column: pd.Series) -> None:
        if plain := plain_numbers(column):
            values, has_point = plain
            self.plain[name] = whole_if_possible(values)
            if has_point:
                self.file_marks.add(".")
            return
        present = column[~is_missing(column)]
        if self.choices.types.get(name) == NUMBERS:
            present = max(present[is_number(present)], present[is_date(present)], key=len)
        readings = date_readings(present)
        orders = (True, False)[: len(readings)]
        valid = {order: dates for order, dates in zip(orders, readings, strict=True) if dates.notna().all()}
        if self.choices.types.get(name) == NUMBERS and readings and not valid:
            most = max(dates.count() for dates in readings)
            valid = {order: dates for order, dates in zip(orders, readings, strict=True) if dates.count() == most}
        if valid:
            self.present[name], self.dates[name] = present, valid
            if len(valid) < len(readings):
                self.file_orders.update(valid)
            return
        self.present[name] = bare(present)
        self.marks[name] = [mark for mark in NUMBER if all_match(self.present[name], NUMBER[mark])]
        if len(self.marks[name]) == 1:
            self.file_marks.update(self.marks[name])

    def table(self) -> pd.DataFrame:
        columns = {
            name: self.plain[name] if name in self.plain else self._column(name).reindex(self.cells.index)
            for name in with_progress(list(self.cells), "Converting columns")
        }
        return pd.DataFrame(columns)

    def _place(self, row: int) -> str:
        return f"{'row' if self.separator is None else 'line'} {self.numbers[row]}"

    def _column(self, name: str) -> pd.Series:
        cells = self.cells[name]
        if name in self.dates:
            return self._dates(name)
        if name in self.marks and not self.marks[name]:
            return self._labels(cells)
        if name in self.marks:
            present = self.present[name]
            if name in self.choices.types or not (present.str.isdigit().all() and present.str.fullmatch(CODE).any()):
                values = to_numbers(present, self._decimal_mark(name)).reindex(cells.index)
                return pd.Series(whole_if_possible(values.to_numpy()))
            self.notes.append(f"Column {name} holds labels, since it has leading zeros or very long numbers.")
        return cells.mask(cells == "").astype("category")

    def _decimal_mark(self, name: str) -> str:
        if len(self.marks[name]) == 1:
            return self.marks[name][0]
        marked = self.present[name][self.present[name].str.contains("[.,]")]  # such as 1.234, which reads both ways
        if marked.empty:
            return "."
        mark = "," if "," in marked.iloc[0] else "."
        is_sheet_point = mark == "." and self.separator is None
        if is_sheet_point and not marked.str.endswith("0").any():  # 2.500 was typed as text; 2.5 may be a number
            return mark
        if self.choices.decimal:
            return self.choices.decimal
        if not is_sheet_point and len(self.file_marks) == 1:
            return next(iter(self.file_marks))
        if not is_sheet_point and (mark == ",") == (self.separator == ";"):
            return mark
        raise InputError(
            f"In column {name}, {self._place(marked.index[0])}, “{marked.iloc[0]}” could have a decimal mark or a "
            "thousands separator. Choose the decimal mark (decimal= in Python)."
        )

    def _dates(self, name: str) -> pd.Series:
        readings, first = self.dates[name], self.present[name].iloc[0]
        if re.fullmatch(MONTH_AND_SHORT_YEAR, first, re.IGNORECASE):
            self.notes.append(
                f"In column {name}, read “{first}” as a month and a year. If {first[-2:]} is a day, add the year."
            )
        if len(readings) == 1 or readings[True].equals(readings[False]):
            return next(iter(readings.values()))
        if self.choices.day_first is not None:
            return readings[self.choices.day_first]
        if len(self.file_orders) == 1:
            return readings[next(iter(self.file_orders))]
        both = pd.DataFrame(readings).dropna()
        row = next(iter(both.index[both[True] != both[False]]), readings[True].index[0])
        raise InputError(
            f"In column {name}, {self._place(row)}, “{self.present[name][row]}” could have the day or the month "
            "first. Choose the order of dates (day_first=True or False in Python)."
        )

    def _labels(self, cells: pd.Series) -> pd.Series:
        labels = cells.mask(is_missing(cells, MISSING))
        counts = labels.value_counts()
        if len(marks := cells[labels.isna() & (cells != "")].unique()):
            self.notes.append(f"In column {cells.name}, read {listing(marks)} as missing.")
        if len(counts) and counts.index.str.lower().isin(["true", "false"]).all():
            truth = labels.str.lower().map({"true": True, "false": False})
            return truth.astype("boolean" if truth.isna().any() else bool)
        self._explain_text(cells[~is_missing(cells)])
        # Words that differ only in case, or a full stop, are one label. Codes such as AA and Aa are not.
        words = counts.index[counts.index.str.fullmatch(r"(?i)no\.?|[\pL ]{3,}\.?")].to_series()
        usual = words.groupby(words.str.lower().str.rstrip(".").to_numpy()).transform("first")
        if len(changed := usual[usual != words]):
            changes = listing(f"{old} as {new}" for old, new in changed.items())
            self.notes.append(f"In column {cells.name}, read {changes}.")
            labels = labels.replace(changed.to_dict())
        return labels

    def _explain_text(self, present: pd.Series) -> None:
        """Names the cell that keeps a column from being numbers or dates, if at least half of its cells are."""
        odd = present[~is_number(present)]
        if odd.empty:
            self.notes.append(f"Column {present.name} is text: it mixes decimal points and decimal commas.")
            return
        if readings := date_readings(present[is_date(present)]):
            dates = max(readings, key=pd.Series.count).dropna()
            odd = min(odd, present.drop(dates.index), key=len)
        if 0 < len(odd) <= len(present) / 2:
            self.notes.append(
                f"Column {present.name} is text because of “{odd.iloc[0]}” in {self._place(odd.index[0])}."
            )
        elif all_match(present, f"(?:{LIKE_DATE})", case=False):
            self.notes.append(
                f"Column {present.name} holds labels, such as “{present.iloc[0]}”. If they are dates, write them all "
                "in one form with a year, such as 2026-03-14."
            )
