"""Cells from a spreadsheet, pasted into a draft. They all find a place, or else none is taken."""

import csv
import io
from dataclasses import replace

import numpy as np

from ppc_core.errors import InputError, listing
from ppc_core.formatting import counted
from ppc_core.froc.draft import AXES, NUMBER, Draft, tidy
from ppc_core.froc.reading import SPELLINGS
from ppc_core.froc.study import require_size
from ppc_core.froc.study_columns import column_called
from ppc_core.limits import MAX_PASTED_CHARACTERS

Rows = list[list[str]]
COUNTS = ("hits", "false_alarms")
LABELS = ("modality", "reader", "confidence")
WHOLE_TABLE = (*LABELS, *COUNTS, "n_lesions", "n_images")
HOW = (
    "Paste a row for each level: hits and false alarms; or level, hits and false alarms; or a whole table with its "
    "header."
)


def pasted_rows(text: str) -> Rows:
    """Spreadsheets part their cells by tabs. Empty rows, and empty columns on the right, are dropped."""
    if len(text) > MAX_PASTED_CHARACTERS:
        raise InputError(
            f"That is {len(text):,} characters; the limit is {MAX_PASTED_CHARACTERS:,}. Upload it instead."
        )
    try:
        rows = [[tidy(cell) for cell in row] for row in csv.reader(io.StringIO(text.rstrip(), newline=""), "excel-tab")]
    except csv.Error as error:
        raise InputError(f"The pasted text is not a table: {error}.") from None
    width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell), default=0)
    if not width:
        raise InputError("There is nothing to paste.")
    return [(row + [""] * width)[:width] for row in rows]


def paste(draft: Draft, place: int, text: str) -> Draft:
    """`place` is the count that has the cursor."""
    row, term = divmod(place, len(COUNTS))
    rows = pasted_rows(text)
    header = next((at for at, cells in enumerate(rows) if set(COUNTS) <= set(_names(cells))), None)
    if header is None:
        names = _implied_names(draft, rows, term)
    else:
        names, rows = _names(rows[header]), [cells for cells in rows[header + 1 :] if any(cells)]
    if not rows:
        raise InputError("The pasted header has no rows below it.")
    for name in filter(None, names):
        if names.count(name) > 1:
            raise InputError(f"The pasted table has more than one column for {name}. Keep one.")
    columns = {name: list(cells) for name, cells in zip(names, zip(*rows, strict=True), strict=True) if name}
    draft = _with_totals(draft, columns)
    if "confidence" in columns:
        return _by_labels(draft, row, columns)
    if "modality" in columns or "reader" in columns:
        raise InputError("The pasted table has no column confidence, which says each row's level.")
    return _downward(draft, row, columns)


def _names(cells: list[str]) -> list[str]:
    return [column_called(cell, SPELLINGS, cells) for cell in cells]


def _implied_names(draft: Draft, rows: Rows, term: int) -> list[str]:
    width = len(rows[0])
    if width <= len(COUNTS) - term:
        return list(COUNTS[term : term + width])
    if width == len(COUNTS):
        raise InputError("Two columns do not fit there. Paste them into the hits.")
    if width == len(COUNTS) + 1 and len(rows) > 1 and _are_levels(draft, [row[0] for row in rows]):
        return ["confidence", *COUNTS]
    if width in (5, len(WHOLE_TABLE)) and len(rows) > len(COUNTS):
        return list(WHOLE_TABLE[:width])
    raise InputError(f"{counted(len(rows), 'row')} of {width} columns cannot be placed. {HOW}")


def _are_levels(draft: Draft, texts: list[str]) -> bool:
    """Rather than counts: the study's own levels, words, or numbers in a run."""
    if set(texts) <= set(draft.levels) or not any(map(NUMBER.fullmatch, texts)):
        return True
    return all(map(NUMBER.fullmatch, texts)) and set(np.diff(sorted(map(float, texts)))) == {1}


def _with_totals(draft: Draft, columns: dict[str, list[str]]) -> Draft:
    for name in ("n_lesions", "n_images"):
        values = list(dict.fromkeys(filter(None, columns.get(name, ()))))
        if len(values) > 1:
            raise InputError(f"The column {name} must hold one number for the whole study; it has: {listing(values)}.")
        if values:
            draft = replace(draft, **{name: values[0]})  # type: ignore[arg-type]
    return draft


def _others_are_blank(draft: Draft, row: int) -> bool:
    by_cell = draft.grid().reshape(-1, len(draft.levels) * len(COUNTS))
    return not np.delete(by_cell, row // len(draft.levels), axis=0).astype(bool).any()


def _downward(draft: Draft, row: int, columns: dict[str, list[str]]) -> Draft:
    """Into one reader's levels, or into all the levels of several readers."""
    length, levels = len(next(iter(columns.values()))), len(draft.levels)
    cell, level = divmod(row, levels)
    fills_readers = level == 0 and length % levels == 0 and row + length <= len(draft.counts) // len(COUNTS)
    if level + length > levels and not fills_readers:
        if not _others_are_blank(draft, row):
            raise InputError(
                f"{length} rows do not fit from level {draft.levels[level]} on: each reader has "
                f"{counted(levels, 'level')}. Nothing was pasted. Add levels or readers first, or paste whole readers "
                "from their first level."
            )
        draft = draft.resized("levels", level + length)
        row = cell * len(draft.levels) + level
    grid = draft.grid()
    for term, name in enumerate(COUNTS):
        if name in columns:
            grid.reshape(-1, len(COUNTS))[row : row + length, term] = columns[name]
    return draft.with_grid(grid)


def _by_labels(draft: Draft, row: int, columns: dict[str, list[str]]) -> Draft:
    """Each row goes where its labels say, and the cursor stands in for a missing column.

    New labels are added. Old ones that the table does not name go, if they hold no counts.
    """
    cursor = np.unravel_index(row, draft.shape)
    labels = []
    for axis, column, at in zip(AXES, LABELS, cursor, strict=True):
        given = _filled_down(columns.get(column) or [getattr(draft, axis)[at]] * len(columns["hits"]), column)
        if column in columns:
            draft = _with_labels(draft, axis, given)
        labels.append(given)
    grid, seen = draft.grid(), set()
    for *names, hits, false_alarms in zip(*labels, *(columns[name] for name in COUNTS), strict=True):
        if tuple(names) in seen:
            raise InputError("Modality {}, reader {}, level {} is in the pasted table twice.".format(*names))
        seen.add(tuple(names))
        grid[*(getattr(draft, axis).index(name) for axis, name in zip(AXES, names, strict=True))] = hits, false_alarms
    return draft.with_grid(grid)


def _filled_down(labels: list[str], column: str) -> list[str]:
    """A spreadsheet often names a modality or a reader on its first row only."""
    if not labels[0] or (column == "confidence" and "" in labels):
        raise InputError(f"Row {labels.index('') + 1} of the pasted table has no {column}.")
    filled = labels[:1]
    for label in labels[1:]:
        filled.append(label or filled[-1])
    return filled


def _with_labels(draft: Draft, axis: str, given: list[str]) -> Draft:
    along, old, grid = list(AXES).index(axis), getattr(draft, axis), draft.grid()
    kept = [at for at, name in enumerate(old) if name in given or grid.take(at, axis=along).astype(bool).any()]
    new = [name for name in dict.fromkeys(given) if name not in old]
    names = (*(old[at] for at in kept), *new)
    shape = [len(names) if at == along else size for at, size in enumerate(draft.shape)]
    require_size(shape[2], *shape[:2])
    grown = np.full((*shape, len(COUNTS)), "", dtype=object)
    grown.swapaxes(0, along)[: len(kept)] = grid.swapaxes(0, along)[kept]
    draft = draft.with_grid(grown, **{axis: names})
    return draft.with_levels_in(draft.order) if axis == "levels" and new else draft
