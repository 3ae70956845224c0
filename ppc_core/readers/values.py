"""What a cell of text holds: a number, or a sign that the value is missing."""

import pandas as pd

MISSING = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "#div/0!", "#value!", "#num!", "#null!", "#ref!")
MISSING_AMONG_NUMBERS = (*MISSING, ".", "-", "--", "–", "—", "?", "missing", "n.a.")


def _pattern(decimal: str, thousands: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands} '’][0-9]{{3}})+)"
    return rf"[-+]?(?:(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf)"


NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}  # by decimal mark
ANY_NUMBER = f"(?:{NUMBER['.']})|(?:{NUMBER[',']})"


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
