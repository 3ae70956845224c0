"""FROC studies from tidy tables and BayesianFROC data lists."""

from typing import Any

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, listing
from ppc_core.models.study import FrocStudy, require_size
from ppc_core.readers.files import R_FILES, File, Source
from ppc_core.readers.jafroc import is_jafroc, read_jafroc
from ppc_core.readers.study_columns import labels_of, numbers_of, rename_columns
from ppc_core.readers.tables import read_table

SPELLINGS = {
    "modality": "m modalityid modalities treatment",
    "reader": "q r readerid readers",
    "confidence": "c confidencelevel level rating",
    "hits": "h hit tp truepositives",
    "false_alarms": "f falsealarm fp falsepositives",
    "n_lesions": "nl lesions numberoflesions",
    "n_images": "ni images numberofimages cases ncases",
}


def read_froc(source: Source | pd.DataFrame, levels: int | None = None) -> FrocStudy:
    """Read a tidy table, a BayesianFROC data list or a JAFROC workbook, whose ratings are binned into `levels`."""
    if isinstance(source, pd.DataFrame):
        return _from_table(source)
    file = File.open(source)
    if is_jafroc(file):
        return read_jafroc(file, levels)
    if file.extension in R_FILES:
        for found in file.r_objects().values():
            if isinstance(found, dict) and {"h", "f"} <= set(found):
                with file.read_as("a BayesianFROC data list"):
                    return _from_table(_list_as_table(found))
    return _from_table(read_table(file))


def _list_as_table(data: dict[str, Any]) -> pd.DataFrame:
    columns = {
        str(name): pd.Series(np.ravel(data[name])) for name in ("h", "f", "m", "q", "c", "NL", "NI") if name in data
    }
    columns.setdefault("c", pd.Series(np.arange(len(columns["h"]), 0, -1)))  # the most sure level comes first
    return pd.DataFrame(columns)


def _from_table(table: pd.DataFrame) -> FrocStudy:
    table = rename_columns(table.dropna(how="all"), SPELLINGS, optional=("modality", "reader"), where="The table")
    if table.empty:
        raise InputError("The table has no rows of counts.")
    numbers_of(table, "confidence")
    axes = [
        labels_of(table.get(name, pd.Series(1, table.index)), name) for name in ("confidence", "modality", "reader")
    ]
    shape = require_size(*(len(axis.levels) for axis in axes))
    place = np.ravel_multi_index([axis.codes for axis in axes], shape)
    rows = np.bincount(place, minlength=int(np.prod(shape))).reshape(shape)
    for fault, where in (("repeated", rows > 1), ("missing", rows == 0)):
        for cell in np.argwhere(where):
            level, modality, reader = (axis.levels[at] for axis, at in zip(axes, cell, strict=True))
            raise InputError(
                f"The row for modality {modality}, reader {reader}, confidence {level} is {fault}. "
                "Give each exactly once, with 0 where there were no marks."
            )
    hits, false_alarms = (
        numbers_of(table, name)[np.argsort(place)].reshape(shape) for name in ("hits", "false_alarms")
    )
    return FrocStudy(
        hits, false_alarms, _total(table, "n_lesions"), _total(table, "n_images"), axes[1].levels, axes[2].levels
    )


def _total(table: pd.DataFrame, name: str) -> Any:
    values = pd.Series(numbers_of(table, name)).dropna().unique()
    if len(values) != 1:
        found = listing(f"{value:g}" for value in values) or "none"
        raise InputError(f"The column {name} must hold one number for the whole study; it has: {found}.")
    return values[0]
