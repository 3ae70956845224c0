"""Uploading a table, saying how to read it, and seeing what was read."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from pages.shared import files, show, state, widgets
from ppc_core import InputError
from ppc_core.formatting import counted, sentences
from ppc_core.language.categories import holds_numbers
from ppc_core.limits import MAX_FILE_BYTES, MAX_ROWS
from ppc_core.readers.files import TABLE_FILES, File
from ppc_core.readers.preview import kind_of
from ppc_core.scenarios.sources import PASTED, TableFile

AUTOMATIC = "automatic"
DECIMALS = {AUTOMATIC: "", "point: 1.5": ".", "comma: 1,5": ","}
SEPARATORS = {AUTOMATIC: None, "comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " ", "none": ""}
DATE_ORDERS = {AUTOMATIC: None, "day first": True, "month first": False}
PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100
CONTROL_WIDTH = 130
Change = Callable[[Callable[[TableFile], TableFile]], None]  # applies a function to the source as it then stands


def table_input(label: str, source: TableFile, change: Change) -> pd.DataFrame | None:
    """The file, a preview, and how to read it. The controls stay when the file is refused, since they may cure it."""

    def take(file: File | None) -> None:
        change(lambda old: old.with_file(file))

    def paste(text: str) -> None:
        if text.strip():
            state.WORKSPACES.require_room(len(text))
            take(File(PASTED, text.encode()))

    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.uploader(label, lambda uploads: take(uploads[0]), TABLE_FILES)
        with st.popover("Or paste", icon=":material/content_paste:"):
            pasted = source.file.text() if source.file and source.file.name == PASTED else ""
            widgets.long_text("A table with a header row", pasted, paste, height=200, width=420)
    if not source.file:
        show.small(
            f"CSV, TSV, Excel, R, Stata, SPSS or Parquet files, up to {MAX_ROWS:,} rows and "
            f"{MAX_FILE_BYTES // 10**6} MB. FROC studies go on the FROC page."
        )
        return None
    files.in_use(source.file, partial(take, None), "remove-table")
    _sheet_and_types(source, change)
    table = None
    with st.container(), show.guarded():
        table = source.table()
        _preview(table)
    if source.has_layout:
        _reading_options(source, change, is_refused=table is None)
    return table


def _sheet_and_types(source: TableFile, change: Change) -> None:
    with st.container(horizontal=True):
        if len(sheets := source.sheets()) > 1:
            sheet = source.sheet if source.sheet in sheets else ""
            options = widgets.named(sheets, "the first table")
            widgets.menu("Sheet", options, sheet, lambda name: change(lambda old: old.with_sheet(name)), width=170)
        if columns := replace(source, swapped=()).columns():
            widgets.several(
                "Swap numbers and labels in",
                widgets.named(columns),
                [name for name in source.swapped if name in columns],
                lambda names: change(partial(replace, swapped=tuple(names))),
                placeholder="no column",
            )


def _reading_options(source: TableFile, change: Change, is_refused: bool) -> None:
    def menu(label: str, values: dict[str, Any], field: str) -> None:
        chosen = next(name for name, value in values.items() if value == getattr(source, field))
        widgets.menu(
            label, widgets.named(values), chosen, lambda name: revise(field, values[name]), width=CONTROL_WIDTH
        )

    def row_box(label: str, field: str, explanation: str) -> None:
        number = getattr(source, field)
        widgets.text(
            label,
            "" if number is None else str(number),
            lambda text: revise(field, _row_number(text)),
            placeholder=AUTOMATIC,
            width=CONTROL_WIDTH,
            help=explanation,
        )

    def revise(field: str, value: object) -> None:
        change(partial(replace, **{field: value}))

    is_set = source != TableFile(source.file, source.sheet, swapped=source.swapped, ordered=source.ordered)
    with st.expander("Header, last row, separator and formats", expanded=is_refused or is_set):
        with st.container(horizontal=True):
            row_box("Header row", "header", "The number, as listed below, of the row of column names. 0 for none.")
            row_box("Last row", "last_row", "The number, as listed below, of the last row of data.")
            if source.is_text:
                menu("Separator", SEPARATORS, "separator")
            menu("Decimal mark", DECIMALS, "decimal")
            menu("Dates", DATE_ORDERS, "day_first")
        with suppress(InputError):  # the message above says why
            rows = source.outer_rows()
            show.small("The start and end of the file, as it stands.", essential=True)
            st.dataframe(rows, height=220, row_height=26)


def _row_number(text: str) -> int | None:
    if not text.strip():
        return None
    try:
        return int(text)
    except ValueError:
        raise InputError(f"“{text}” is no row number. Give a whole number, or leave the box empty.") from None


def _preview(table: pd.DataFrame) -> None:
    rows = table.attrs["rows"]
    place = f"Sheet “{rows.sheet}”: " if rows.sheet else ""
    size = f"{counted(len(table), 'row')}, {counted(table.shape[1], 'column')}"
    show.lead(sentences(f"{place}{size}.", *table.attrs["notes"]))
    columns = {}
    for name, column in table.iloc[:, :PREVIEW_COLUMNS].items():
        missing = column.isna().sum()
        heading = f"{name}: {kind_of(column)}, {missing:,} missing" if missing else f"{name}: {kind_of(column)}"
        top = column[:PREVIEW_ROWS]
        columns[heading] = top.array if holds_numbers(top) else top.astype("str").array
    st.dataframe(pd.DataFrame(columns, pd.Index(rows.numbers[:PREVIEW_ROWS], name=rows.unit)), height=215)
    if table.shape[1] > PREVIEW_COLUMNS:
        show.small(f"These are the first {PREVIEW_COLUMNS} columns. The menus offer them all.", essential=True)
