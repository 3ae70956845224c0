"""JAFROC workbooks, old and new: a row per mark, counted into confidence levels."""

import re

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.fitting import checked_count
from ppc_core.language.categories import level_name
from ppc_core.limits import MAX_FROC_LEVELS
from ppc_core.models.study import FrocStudy, require_size
from ppc_core.readers.files import WORKBOOKS, File
from ppc_core.readers.study_columns import labels_of, numbers_of, plain, rename_columns
from ppc_core.readers.tables import tidy

DEFAULT_LEVELS = 5
MOST_UNBINNED = 10
RATING = "tprating fprating llrating nlrating ratings score"
MARK = {"ReaderID": "reader", "ModalityID": "modality", "CaseID": "case"}
SHEETS = {
    ("truth",): {"CaseID": "case", "LesionID": "lesion", "ReaderID": "", "ModalityID": "", "Paradigm": ""},
    ("tp", "ll"): {**MARK, "LesionID": "lesion", "rating": RATING},
    ("fp", "nl"): {**MARK, "rating": RATING},
}


def is_jafroc(file: File) -> bool:
    return file.extension in WORKBOOKS and any(plain(name) in names for name in file.sheet_names() for names in SHEETS)


def read_jafroc(file: File, levels: int | None) -> FrocStudy:
    truth, hits, alarms = (_sheet(file, names) for names in SHEETS)
    lesions = truth[truth["LesionID"] != "0"]
    _refuse_other_paradigms(file, truth, lesions, hits, alarms)
    hits, alarms = (marks[marks["rating"] > -np.inf] for marks in (hits, alarms))  # RJafroc's sign for "not marked"
    _check_marks(truth, lesions, hits, alarms)
    marks = pd.concat([hits, alarms], ignore_index=True)
    if hits.empty:
        raise InputError(f"{file.name} has no hits: its TP or LL sheet is empty.")
    # The new form lists every reader and modality, even one without a mark.
    listed = {name: _listed(truth, name) for name in ("ModalityID", "ReaderID")}
    modalities, readers = (labels_of(pd.Series([*marks[name], *listed[name]]), name) for name in listed)
    level = bin_ratings(marks["rating"].to_numpy(), levels)
    counts = np.zeros((2, *require_size(level.max() + 1, len(modalities.levels), len(readers.levels))))
    is_alarm = (marks.index >= len(hits)).astype(int)
    np.add.at(counts, (is_alarm, level, modalities.codes[: len(marks)], readers.codes[: len(marks)]), 1)
    study = FrocStudy(counts[0], counts[1], len(lesions), truth["CaseID"].nunique(), modalities.levels, readers.levels)
    for cell in () if listed["ReaderID"] else np.argwhere(counts.sum(axis=(0, 1)) == 0):
        raise InputError(
            f"{study.cell_name(*cell)} is missing: it has no marks. Every reader must read every modality."
        )
    return study


def _sheet(file: File, names: tuple[str, ...]) -> pd.DataFrame:
    found = [name for name in file.sheet_names() if plain(name) in names]
    if len(found) != 1:
        raise InputError(f"A JAFROC workbook needs one sheet called {' or '.join(names).upper()}; it has {len(found)}.")
    cells, spellings, where = file.sheet(found[0]), SHEETS[names], f"Sheet {found[0]}"
    if cells.ne("").any(axis=1).sum() < 2:
        return pd.DataFrame(columns=list(spellings), dtype=float)
    optional = [name for name, others in spellings.items() if not others]
    # Lists such as 1,2,3 are no numbers.
    for column in cells:
        if cells[column][:20].map(plain).isin(map(plain, optional)).any():
            cells[column] = cells[column].str.replace(",", ";")
    table = rename_columns(tidy(cells), spellings, optional, where)
    table = table.astype(dict.fromkeys(table.select_dtypes("category"), object))
    table = table.dropna(how="all", subset=[name for name in table if name not in optional])
    for name in table:
        if name not in optional and table[name].isna().any():
            raise InputError(f"{where}: row {table[name].isna().idxmax() + 1} below the header has no {name}.")
        table[name] = numbers_of(table, name) if name == "rating" else table[name].map(_identifier, na_action="ignore")
    return table


def _identifier(value: object) -> str:
    """007 on one sheet is 7 on another."""
    return re.sub(r"^0+(?=[0-9]+$)", "", level_name(value))


def _listed(truth: pd.DataFrame, name: str) -> list[str]:
    lists = {frozenset(map(_identifier, re.split(r"\s*;\s*", cell))) for cell in truth.get(name, pd.Series()).dropna()}
    if len(lists) > 1:
        raise InputError(f"Cases differ in their {name}: a split-plot study. Every reader must read every case.")
    return sorted(next(iter(lists), ()))


def _refuse_other_paradigms(
    file: File, truth: pd.DataFrame, lesions: pd.DataFrame, hits: pd.DataFrame, alarms: pd.DataFrame
) -> None:
    stated = set(map(plain, truth.get("Paradigm", pd.Series()).dropna()))
    ratings = pd.concat([hits, alarms]).groupby(list(MARK)).size()
    cells = len(ratings.index.droplevel("CaseID").unique())
    one_rating_each = len(ratings) and (ratings == 1).all() and len(ratings) == cells * truth["CaseID"].nunique()
    if named := stated & {"roc", "lroc"}:
        paradigm = named.pop().upper()
    elif one_rating_each and "froc" not in stated:
        paradigm = "LROC" if alarms["CaseID"].isin(lesions["CaseID"]).any() else "ROC"
    else:
        return
    raise InputError(
        f"{file.name} is an {paradigm} study, with one rating for each case. This model needs free-response data, "
        "where a reader marks any number of places."
    )


def _check_marks(truth: pd.DataFrame, lesions: pd.DataFrame, hits: pd.DataFrame, alarms: pd.DataFrame) -> None:
    lesion = ["CaseID", "LesionID"]
    known = pd.MultiIndex.from_frame(hits[lesion]).isin(pd.MultiIndex.from_frame(lesions[lesion]))
    faults = {
        "is repeated in the Truth sheet": truth[truth.duplicated(lesion)][lesion],
        "is a hit on a lesion that the Truth sheet lacks": hits[~known],
        "is a repeated hit on one lesion": hits[hits.duplicated([*MARK, "LesionID"])],
        "is a false alarm on a case that the Truth sheet lacks": alarms[~alarms["CaseID"].isin(truth["CaseID"])],
    }
    for fault, rows in faults.items():
        if len(rows):
            raise InputError(f"{', '.join(f'{name} {value}' for name, value in rows.iloc[0].items())} {fault}.")


def bin_ratings(ratings: Array, levels: int | None) -> Array:
    """Each mark's level, from 0. Levels hold about equally many marks, and equal ratings stay together."""
    distinct, index, counts = np.unique(ratings, return_inverse=True, return_counts=True)
    if levels is None:
        levels = len(distinct) if len(distinct) <= MOST_UNBINNED else DEFAULT_LEVELS
    if checked_count("levels", levels, MAX_FROC_LEVELS) >= len(distinct):
        return index
    below, starts = np.cumsum(counts) - counts, [0]
    for left in range(levels - 1, 0, -1):
        wanted = below[starts[-1]] + (len(ratings) - below[starts[-1]]) / (left + 1)
        starts.append(int(np.clip(np.abs(below - wanted).argmin(), starts[-1] + 1, len(distinct) - left)))
    return np.searchsorted(starts, index, side="right") - 1
