"""The table in a grid: named columns of text, without what stands above and below them."""

from collections.abc import Sequence

import pandas as pd

from ppc_core.errors import InputError, listing, require_distinct
from ppc_core.readers.footer import count_data_rows, find_subtotals
from ppc_core.readers.grid import SPACES, Grid, require_size
from ppc_core.readers.header import find_header, has_units, is_vector

NO_HEADER = 0
ROW_NAMES = "row"  # the name of a first column that has none
VECTOR = "y"
QUOTED_CHARACTERS = 40
QUOTED_ROWS = 3


def text_table(grid: Grid, notes: list[str], header: int | None = None, to_end: bool = False) -> pd.DataFrame:
    """Indexed by the file's own numbers, with the header's in `.attrs`. With `to_end`, the last rows are data."""
    if grid.cells.empty:
        raise InputError("The table is empty.")
    if header in (None, NO_HEADER) and is_vector(grid):
        notes.append(f"The file holds only numbers, so they are one column, called {VECTOR}.")
        return _vector(_data_rows(grid.cells, grid, notes, to_end))
    header = find_header(grid) if header is None else header
    if header != NO_HEADER and header not in grid.cells.index:
        raise InputError(f"{grid.unit.capitalize()} {header} is empty, so it cannot be the header.")
    _note_skipped(grid, grid.cells.index[grid.cells.index < header], "above the header", notes)
    body = _without_interruptions(grid, header, notes)
    if body.empty:
        raise InputError("The table has a header but no rows.")
    table = _named(_data_rows(body, grid, notes, to_end), grid, header, notes)
    if grid.has_merged_cells:
        notes.append("Gave the value of each merged cell to its whole range.")
    require_size(*table.shape)
    table.attrs = {"header": header}
    return table


def _data_rows(body: pd.DataFrame, grid: Grid, notes: list[str], to_end: bool) -> pd.DataFrame:
    """Without closing summaries and notes, and without subtotals if each of several groups ends in its own."""
    subtotals = find_subtotals(body, grid)
    if len(subtotals) > 1 and not to_end:
        numbers = body.index[[row for rows in subtotals for row in rows]]
        rest = body.drop(numbers)
        count = count_data_rows(rest, grid, [])
        if rest.index[count - 1] < numbers[-1]:
            _note_skipped(grid, numbers, "as subtotals", notes)
            _note_skipped(grid, rest.index[count:], "below the data", notes)
            return rest[:count]
    count = len(body) if to_end else count_data_rows(body, grid, notes)
    _note_skipped(grid, body.index[count:], "below the data", notes)
    if subtotals and subtotals[0].stop < count:
        notes.append(
            f"Kept {grid.unit} {body.index[subtotals[0].start]} as data, though it sums up the rows above it. "
            "If it is a subtotal, delete the subtotals from the file."
        )
    return body[:count]


def _vector(cells: pd.DataFrame) -> pd.DataFrame:
    numbers = cells.index.repeat(cells.shape[1])
    table = pd.DataFrame({VECTOR: cells.to_numpy().ravel()}, index=numbers, dtype="str")
    require_size(*table.shape)
    table.attrs = {"header": NO_HEADER}
    return table


def _note_skipped(grid: Grid, numbers: Sequence[int], where: str, notes: list[str]) -> None:
    if not len(numbers):
        return
    quotes = []
    for number in numbers[:QUOTED_ROWS]:
        text = grid.text_of(number)
        shortened = text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "…"
        quotes.append(f"{grid.unit} {number} (“{shortened}”)")
    rest = f" and {len(numbers) - QUOTED_ROWS:,} more" if len(numbers) > QUOTED_ROWS else ""
    notes.append(f"Skipped {where}: {listing(quotes)}{rest}.")


def _without_interruptions(grid: Grid, header: int, notes: list[str]) -> pd.DataFrame:
    """The rows below the header, less units, comments, and the header's repeats where files were joined."""
    body = grid.cells.loc[header + 1 :]
    if header != NO_HEADER and has_units(grid, header):
        _note_skipped(grid, body.index[:1], "as units", notes)
        body = body[1:]
    first = body.iloc[:, 0]
    if grid.separator == SPACES:
        comments = body.index[first == "#"]
    else:
        comments = _rows_ending_in(body, first.str.startswith("# "), [""] * (body.shape[1] - 1))
    _note_skipped(grid, comments, "as comments", notes)
    skipped = comments
    if header != NO_HEADER:
        names = grid.cells.loc[header]
        repeats = _rows_ending_in(body, first == names.iloc[0], names.tolist()[1:])
        _note_skipped(grid, repeats, "as repeats of the header", notes)
        skipped = skipped.union(repeats)
    return body.drop(skipped) if len(skipped) else body


def _rows_ending_in(body: pd.DataFrame, among: pd.Series, cells: list[str]) -> pd.Index:
    """Those that hold these cells after their first. Seldom is there any row to look `among`."""
    for at, cell in enumerate(cells, 1):
        if not among.any():
            break
        among = among & (body.iloc[:, at] == cell)
    return body.index[among]


def _named(body: pd.DataFrame, grid: Grid, header: int, notes: list[str]) -> pd.DataFrame:
    used = body.iloc[0] != ""
    used[~used] = body.loc[:, ~used].ne("").any(axis=0)
    if header == NO_HEADER:
        _require_even_lines(body, grid, int(used.sum()))
        return body.loc[:, used].set_axis([f"column {at + 1}" for at in range(used.sum())], axis=1)
    headings = grid.cells.loc[header].map(lambda name: " ".join(name.split()))
    if grid.separator == SPACES and headings.iloc[0] == "#" and headings.ne("").sum() > used.sum():
        headings = headings.shift(-1, fill_value="")  # as NumPy's savetxt writes it
    elif _has_row_names(body.loc[:, used], headings, grid, header):
        headings = headings.shift(1, fill_value="")
        notes.append("The header is one name short, so the first column holds row names, as R writes them.")
    used |= headings != ""
    body, names = body.loc[:, used], list(headings[used])
    if not names[-1] and len(names) > 1:
        _require_no_surplus(body.index[body.iloc[:, -1] != ""], grid, header)
    _require_even_lines(body, grid, len(names))
    if not names[0] and len(names) > 1 and _holds_row_numbers(body.iloc[:, 0]):
        notes.append("Dropped the unnamed column of row numbers.")
        body, names = body.iloc[:, 1:], names[1:]
    elif not names[0] and ROW_NAMES not in names:
        names[0] = ROW_NAMES
    if unnamed := [f"column {at + 1}" for at, name in enumerate(names) if not name]:
        notes.append(f"The header has no name for {listing(unnamed)}.")
    names = [name or f"column {at + 1}" for at, name in enumerate(names)]
    require_distinct(names)
    return body.set_axis(names, axis=1)


def _has_row_names(body: pd.DataFrame, headings: pd.Series, grid: Grid, header: int) -> bool:
    """As in R: every line has one field more than the header, and the first fields all differ."""
    if grid.fields is None or headings.iloc[-1] or body.shape[1] != grid.fields[header] + 1:
        return False
    if not (grid.fields[body.index] == grid.fields[header] + 1).all() or not body.iloc[:, 0].is_unique:
        return False
    could_be_decimals = grid.separator == "," and not grid.quoted and body.iloc[:, -1].str.isdigit().all()
    return not could_be_decimals


def _holds_row_numbers(column: pd.Series) -> bool:
    return bool(column.str.fullmatch("0|[1-9][0-9]*").all() and column.is_unique)


def _require_no_surplus(lines: pd.Index, grid: Grid, header: int) -> None:
    """These lines reach beyond the last name. That is in order if the header has empty fields there."""
    if grid.fields is None:
        return
    surplus = lines if grid.separator == SPACES else lines[grid.fields[lines] > grid.fields[header]]
    if len(surplus):
        raise InputError(
            f"Line {surplus[0]} has more fields than the header has names. Name every column, "
            "and put quotes around values that hold the separator."
        )


def _require_even_lines(body: pd.DataFrame, grid: Grid, columns: int) -> None:
    """Spaces cannot show which field of a short line is the empty one."""
    if grid.separator != SPACES or grid.fields is None:
        return
    fields = grid.fields[body.index]
    short = fields[fields < columns]
    if len(short):
        raise InputError(
            f"Line {short.index[0]} has {short.iloc[0]} fields, but the table has {columns} columns. Write NA for "
            "missing values and put quotes around names with spaces, or choose the header, last row or separator."
        )
