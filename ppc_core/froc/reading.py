"""FROC studies from tidy tables and BayesianFROC data lists."""

from typing import Any

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.froc.jafroc import is_jafroc, read_jafroc
from ppc_core.froc.study import NOT_GIVEN, FrocStudy, require_size
from ppc_core.froc.study_columns import labels_of, numbers_of, read_columns, rename_columns
from ppc_core.readers.files import R_FILES, STORED_TABLES, File, Source
from ppc_core.readers.r_data import r_objects
from ppc_core.readers.tables import Tables, read_table

SPELLINGS = {
    "modality": "m modalityid modalities treatment",
    "reader": "q r readerid readers",
    "confidence": "c confidencelevel level rating",
    "hits": "h hit tp truepositives",
    "false_alarms": "f falsealarm fp falsepositives",
    "n_lesions": "nl lesions numberoflesions",
    "n_images": "ni images numberofimages cases ncases",
}
LABELS = ("modality", "reader")
OPTIONAL = (*LABELS, "n_images")


def read_froc(source: Source | pd.DataFrame, levels: int | None = None) -> FrocStudy:
    """Read a tidy table, a BayesianFROC data list or a JAFROC workbook, whose ratings are binned into `levels`."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source)
    file = File.open(source)
    if is_jafroc(file):
        return read_jafroc(file, levels)
    if file.extension in R_FILES:
        lists = {name: found for name, found in r_objects(file).items() if _is_data_list(found)}
        if len(lists) > 1:
            raise InputError(f"{file.name} holds several studies: {listing(lists)}. Save one alone with saveRDS().")
        if lists:
            with file.read_as("a BayesianFROC data list"):
                return _from_frame(_list_as_table(*lists.values()))
    if file.extension in STORED_TABLES:
        return _from_frame(read_table(file))
    return _from_table(read_columns(Tables(file).grid(), SPELLINGS, OPTIONAL, LABELS))


def _is_data_list(found: object) -> bool:
    return isinstance(found, dict) and {"h", "f"} <= set(found)


def _list_as_table(data: dict[str, Any]) -> pd.DataFrame:
    """Without c, each modality and reader has its most sure level first. Without m or q, readers run fastest."""
    parts = {str(name): pd.Series(np.ravel(part)) for name, part in data.items() if name in ("h", "f", "m", "q", "c")}
    rows = len(parts["h"])
    for name, part in parts.items():
        if len(part) != rows:
            raise InputError(f"The list has {rows:,} values of h, but {len(part):,} of {name}.")
    table = pd.DataFrame(parts)
    modalities, readers = (int(np.ravel(data.get(name, 1))[0]) for name in ("M", "Q"))
    if ("m" not in table and modalities > 1) or ("q" not in table and readers > 1):
        if rows % (modalities * readers):
            raise InputError(f"{rows:,} counts do not divide among {modalities} modalities and {readers} readers.")
        cell = np.arange(rows) // (rows // (modalities * readers))
        table = table.assign(m=table.get("m", cell // readers + 1), q=table.get("q", cell % readers + 1))
    if "c" not in table:
        cells = table.groupby([table.get(name, np.ones(rows)) for name in ("m", "q")], dropna=False)
        if cells.size().nunique() > 1:
            raise InputError("The list has no c, and its modalities and readers differ in their number of levels.")
        table["c"] = cells.cumcount(ascending=False) + 1
        if "C" in data and (stated := np.ravel(data["C"])[0]) != table["c"].max():
            raise InputError(
                f"The list has C = {stated:g}, but {table['c'].max()} counts for each modality and reader."
            )
    return table.assign(**{name: pd.Series(np.ravel(data[name])) for name in ("NL", "NI") if name in data})


def _from_frame(frame: pd.DataFrame) -> FrocStudy:
    table = rename_columns(frame, SPELLINGS, OPTIONAL, "The table")
    return _from_table(table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row")))


def _from_table(table: pd.DataFrame) -> FrocStudy:
    """Its index numbers the rows, and is named for the unit."""
    table = table.dropna(how="all")
    if table.empty:
        raise InputError("The table has no rows of counts.")
    for name in ("confidence", *LABELS):
        if name in table and table[name].isna().any():
            raise InputError(f"{table.index.name.capitalize()} {table[name].isna().idxmax()} has no {name}.")
    confidences, level = np.unique(numbers_of(table, "confidence"), return_inverse=True)
    modalities, readers = (labels_of(table.get(name, pd.Series(1, table.index))) for name in LABELS)
    shape = require_size(len(confidences), len(modalities.levels), len(readers.levels))
    place = np.ravel_multi_index([level, modalities.codes, readers.codes], shape)
    rows = np.bincount(place, minlength=int(np.prod(shape))).reshape(shape)
    for fault, where in (("repeated", rows > 1), ("missing", rows == 0)):
        if where.any():
            at = np.argwhere(where)[0]
            raise InputError(
                f"The row for modality {modalities.levels[at[1]]}, reader {readers.levels[at[2]]}, confidence "
                f"{confidences[at[0]]:g} is {fault}. Give each exactly once, with 0 where there were no marks."
            )
    hits, false_alarms = (
        numbers_of(table, name)[np.argsort(place)].reshape(shape) for name in ("hits", "false_alarms")
    )
    has_images = "n_images" in table and table["n_images"].notna().any()
    totals = _total(table, "n_lesions"), _total(table, "n_images") if has_images else NOT_GIVEN
    return FrocStudy(hits, false_alarms, *totals, modalities.levels, readers.levels, tuple(confidences))


def _total(table: pd.DataFrame, name: str) -> Any:
    values = pd.Series(numbers_of(table, name)).dropna().unique()
    if len(values) != 1:
        found = listing(f"{value:g}" for value in values) or "none"
        raise InputError(f"The column {name} must hold one number for the whole study; it has: {found}.")
    return values[0]
