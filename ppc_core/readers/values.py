"""What a cell of text holds: a number, or a sign that the value is missing."""

import re

import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ppc_core.arrays import Array

MISSING = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "#div/0!", "#value!", "#num!", "#null!", "#ref!")
MISSING_AMONG_NUMBERS = (*MISSING, ".", "-", "--", "–", "—", "?", "missing", "n.a.")


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf)"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
ANY_NUMBER = f"(?:{NUMBER['.']})|(?:{NUMBER[',']})"
# As programs write them: without a leading zero, which marks a code, and with few enough digits to be exact.
PLAIN_WHOLE = "-?(?:0|[1-9][0-9]{0,14})"
PLAIN_DECIMAL = rf"{PLAIN_WHOLE}(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
PLAIN_MISSING = ("", "NA", "NaN", "nan")
FIRST_CELLS = 20


def plain_numbers(cells: pd.Series) -> tuple[Array, bool] | None:
    """A shortcut for the usual column of numbers: its values, and whether they prove that the decimal mark is a point.

    None if any cell needs a closer look, or if the points might separate thousands.
    """
    texts = pa.array(cells.array)
    first = texts[:FIRST_CELLS].to_pylist()
    has_point = any(re.fullmatch(PLAIN_DECIMAL, text) and not re.fullmatch(NUMBER[","], text) for text in first)
    pattern = "|".join([PLAIN_DECIMAL if has_point else PLAIN_WHOLE, *PLAIN_MISSING])
    if not compute.all(compute.match_substring_regex(texts, f"^(?:{pattern})$")).as_py():
        return None
    is_absent = compute.is_in(texts, pa.array(PLAIN_MISSING, texts.type))
    numbers = compute.if_else(is_absent, None, texts).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False), has_point


def all_match(cells: pd.Series, pattern: str, case: bool = True) -> bool:
    """Most columns that do not match show it at once."""
    return all(part.str.fullmatch(pattern, case=case).all() for part in (cells[:FIRST_CELLS], cells))


def bare(cells: pd.Series) -> pd.Series:
    """Without a currency or per cent sign, and with a plain minus."""
    if not cells.str.contains("[−$€£% ]").any():
        return cells
    return cells.str.replace("−", "-").str.replace(r"^-[$€£]", "-", regex=True).str.strip("$€£% ")


def is_number(cells: pd.Series) -> pd.Series:
    return bare(cells).str.fullmatch(ANY_NUMBER)


def is_missing(cells: pd.Series, marks: tuple[str, ...] = MISSING_AMONG_NUMBERS) -> pd.Series:
    return cells.str.lower().isin(marks)


def to_numbers(cells: pd.Series, mark: str) -> pd.Series:
    """Of bare cells that match `NUMBER[mark]`, or are NaN."""
    if mark != "." or cells.str.contains("[, '’]").any():
        cells = cells.str.replace(rf"[^0-9eEIinf+\-{mark}]", "", regex=True).str.replace(",", ".")
    return cells.astype("float64[pyarrow]").astype(float)
