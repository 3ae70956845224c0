"""Where a table begins and ends, among titles, totals and notes. Cells are text, indexed by line number."""

import re

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.readers.values import is_missing, is_number

HEADER_WITHIN = 200
LONGEST_FOOTER = 20
SUMMARY = r"(?i)((grand )?totals?|sum|mean|median|s\.?d\.?|std?\.? ?dev\.?|standard deviation|sem|variance):?"


def header_position(top: pd.DataFrame) -> int:
    """The header is the row of words, across the table's width, that comes last before the numbers."""
    filled = top.ne("").to_numpy()
    flat = pd.Series(top.to_numpy().ravel(), dtype="str")
    numbers, missing = (test(flat).to_numpy(bool).reshape(top.shape) for test in (is_number, is_missing))
    words = ~numbers & ~missing
    later = slice(len(top) // 2, None)
    numeric = numbers[later].sum(axis=0) > words[later].sum(axis=0)
    usual = filled[later].mean(axis=0) > 0.5
    # The first column may be unnamed row names.
    needed = usual & (np.arange(len(usual)) != np.argmax(usual)) if usual.sum() > 1 else usual
    wide = filled[:, needed].all(axis=1)
    if not numeric.any():
        return int(np.argmax(wide))
    worded = words[:, numeric].any(axis=1) & (words[:, numeric].sum(axis=1) >= numbers[:, numeric].sum(axis=1))
    is_data = ~worded & numbers[:, numeric].any(axis=1) & (filled.sum(axis=1) > 0.7 * usual.sum())
    first_data = int(np.argmax(is_data)) if is_data.any() else len(top)
    if (
        first_data < len(top)
        and _names_years(top.iloc[first_data:, numeric])
        and not (worded & wide)[:first_data].any()
    ):
        return first_data
    headers = [*np.flatnonzero((worded & wide)[:first_data])] or [*np.flatnonzero(worded[:first_data])[-1:]]
    if not headers:
        raise InputError(f"Line {top.index[0]} holds numbers where column names should be. Add a header row.")
    last, lines = int(headers[-1]), top.index[headers[-2:]]
    if usual.sum() == 1 or len(lines) == 1 or lines[1] - lines[0] > 1:
        return last
    # A first row of data may hold a word where a number belongs; its other cells give it away.
    recurs = (top[last + 1 :].eq(top.iloc[last]) & words[last]).any(axis=None)
    if recurs or numbers[last].any() or top.iloc[last].str.match("[<>]").any():
        return int(headers[-2])
    raise InputError(f"Lines {lines[0]} and {lines[1]} both look like headers. Keep one row of column names.")


def _names_years(cells: pd.DataFrame) -> bool:
    years = cells.apply(lambda column: column.str.fullmatch(r"(19|20)\d\d"))
    return bool(cells.shape[1] > 1 and years.iloc[0].all() and not years[1:].any(axis=None))


def without_footer(body: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    end = len(body)
    while end > max(1, len(body) - LONGEST_FOOTER) and (_ends_in_note(body[:end]) or _ends_in_summary(body[:end])):
        end -= 1
    if end < len(body):
        notes.append(f"Left out the totals or notes below the table, in line {listing(body.index[end:])}.")
    return body[:end]


def _ends_in_note(body: pd.DataFrame) -> bool:
    cells = body.iloc[-1][body.iloc[-1] != ""]
    set_apart = (np.diff(body.index[-6:]) > 1).any()
    return len(cells) == 1 and not (is_number(cells) | is_missing(cells)).any() and (body.shape[1] > 2 or set_apart)


def _ends_in_summary(body: pd.DataFrame) -> bool:
    """A row called Average, or with no name, may be data: it must also equal the mean or the sum above it."""
    labels = body.loc[:, body[:HEADER_WITHIN].ne("").any()].iloc[:, :1].squeeze(axis=1)
    name = labels.iloc[-1] if labels.ndim == 1 else "?"
    if labels.ndim > 1 or (labels == name).sum() > 1:
        return False
    if name.lower() not in ("", "average"):
        return bool(re.fullmatch(SUMMARY, name))
    values = body.apply(lambda column: pd.to_numeric(column.str.replace(",", "."), errors="coerce"))
    last = values.iloc[-1].dropna()
    above = (values[:-1].mean() if name else values[:-1].sum())[last.index]
    return bool(len(body) > 3 and last.any() and np.allclose(last, above, rtol=0.01))
