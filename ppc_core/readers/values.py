"""Columns of text as numbers or labels."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown

MISSING = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "#div/0!", "#value!", "#num!", "#null!", "#ref!")
MISSING_AMONG_NUMBERS = (*MISSING, ".", "-", "--", "–", "—", "?", "missing", "n.a.")


PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(
    (0xA0, 0x2009, 0x202F, 0x3000), 32
)


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf)"


CODE = r"0[0-9]+|[0-9]{17,}"  # as numbers, different ones could become equal
NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}


def as_typed_plainly(cells: pd.Series) -> pd.Series:
    """Without outer spaces, and with ordinary spaces, letters and digits for no-break and full-width ones."""
    cells = cells.fillna("")
    if (unusual := ~cells.str.isascii()).any():
        cells = cells.mask(unusual, cells[unusual].str.normalize("NFC").str.translate(PLAIN_FORMS))
    return cells.str.strip()


def bare(cells: pd.Series) -> pd.Series:
    """Without a currency or per cent sign, and with a plain minus."""
    return cells.str.replace("−", "-").str.replace(r"^-[$€£]", "-", regex=True).str.strip("$€£% ")


def is_number(cells: pd.Series) -> pd.Series:
    return bare(cells).str.fullmatch(f"(?:{NUMBER['.']})|(?:{NUMBER[',']})")


def is_missing(cells: pd.Series, marks: tuple[str, ...] = MISSING_AMONG_NUMBERS) -> pd.Series:
    return cells.str.lower().isin(marks)


def convert(
    cells: pd.DataFrame, separator: str, decimal: str | None, types: Mapping[str, str], notes: list[str]
) -> pd.DataFrame:
    """`separator` is the file's, or empty for a workbook, whose numbers arrive with decimal points."""
    if decimal not in (None, *NUMBER):
        raise InputError(f"The decimal mark is “.” or “,”, not “{decimal}”.")
    for name, wanted in types.items():
        if name not in cells:
            raise unknown("column", name, list(cells))
        if wanted not in ("numbers", "labels"):
            raise InputError(f"A column holds numbers or labels, not “{wanted}”.")
    present = {
        name: bare(column[is_number(column) if types.get(name) == "numbers" else ~is_missing(column)])
        for name, column in cells.items()
    }
    readings = {
        name: [mark for mark in NUMBER if values.str.fullmatch(NUMBER[mark]).all()] for name, values in present.items()
    }
    evidence = {marks[0] for marks in readings.values() if len(marks) == 1}
    columns = {}
    for name, marks in readings.items():
        is_code = name not in types and present[name].str.fullmatch(CODE).any() and present[name].str.isdigit().all()
        if types.get(name) == "labels" or (marks and is_code):
            notes += [f"Column {name} holds labels, since it has leading zeros or very long numbers."] * bool(is_code)
            columns[name] = cells[name].mask(cells[name] == "").astype("category")
            continue
        if not marks:
            columns[name] = _labels(cells[name], notes)
            continue
        mark = marks[0] if len(marks) == 1 else _settle(present[name], separator, decimal, evidence)
        digits = present[name].str.replace(rf"[^0-9eEIinf+\-{mark}]", "", regex=True).str.replace(",", ".")
        values = digits.astype("float64[pyarrow]").astype(float).reindex(cells.index)
        whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
        columns[name] = values.astype(np.int64) if whole else values
    return pd.DataFrame(columns)


def _settle(values: pd.Series, separator: str, decimal: str | None, evidence: set[str]) -> str:
    """The decimal mark of a column such as 1.234, 5.678, which reads both ways."""
    marked = values[values.str.contains("[.,]")]
    if marked.empty:
        return "."
    mark = "," if "," in marked.iloc[0] else "."
    if mark == "." and not separator:
        return mark
    if decimal or len(evidence) == 1:
        return decimal or next(iter(evidence))
    if (mark == ",") == (separator == ";"):
        return mark
    raise InputError(
        f"In column {values.name}, line {marked.index[0]}, “{marked.iloc[0]}” could have a decimal mark or a "
        "thousands separator. Choose the decimal mark (decimal= in Python)."
    )


def _labels(cells: pd.Series, notes: list[str]) -> pd.Series:
    labels = cells.mask(is_missing(cells, MISSING))
    counts = labels.value_counts()
    if len(marks := cells[labels.isna() & (cells != "")].unique()):
        notes.append(f"In column {cells.name}, read {listing(marks)} as missing.")
    if len(counts) and set(counts.index.str.lower()) <= {"true", "false"}:
        truth = labels.str.lower().map({"true": True, "false": False})
        return truth.astype(float if truth.isna().any() else bool)
    odd = cells[~is_missing(cells) & ~is_number(cells)]
    if odd.empty:
        notes.append(f"Column {cells.name} is text: it mixes decimal points and decimal commas.")
    elif len(odd) < 0.3 * labels.count():
        notes.append(f"Column {cells.name} is text because of “{odd.iloc[0]}” in line {odd.index[0]}.")
    # Words that differ only in case, or a full stop, are one label. Codes such as AA and Aa are not.
    words = counts.index[counts.index.str.fullmatch(r"(?i)no\.?|[\pL ]{3,}\.?")].to_series()
    usual = words.groupby(words.str.lower().str.rstrip(".").to_numpy()).transform("first")
    if len(changed := usual[usual != words]):
        notes.append(f"In column {cells.name}, read {listing(f'{old} as {new}' for old, new in changed.items())}.")
        labels = labels.replace(changed.to_dict())
    return labels
