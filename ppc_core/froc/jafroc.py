"""JAFROC workbooks, old and new: a row per mark, counted into confidence levels."""

import re
from itertools import product

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.fitting import checked_count
from ppc_core.froc.study import FrocStudy, require_size
from ppc_core.froc.study_columns import labels_of, numbers_of, plain, read_columns
from ppc_core.language.categories import level_name
from ppc_core.limits import MAX_FROC_LEVELS
from ppc_core.readers.files import WORKBOOKS, File
from ppc_core.readers.workbooks import Workbook

DEFAULT_LEVELS = 5
MOST_UNBINNED = 10
NOT_MARKED = (-np.inf, -2000)  # the ratings that RJafroc and JAFROC give where there is no mark
RATING = "tprating fprating llrating nlrating ratings score"
MARK = {"ReaderID": "reader", "ModalityID": "modality", "CaseID": "case"}
RATED = {"ROC": "case", "LROC": "case", "ROI": "region of interest"}  # in the paradigms that are not free-response
SHEETS = {
    ("truth",): {"CaseID": "case", "LesionID": "lesion", "ReaderID": "", "ModalityID": "", "Paradigm": ""},
    ("tp", "ll"): {**MARK, "LesionID": "lesion", "rating": RATING},
    ("fp", "nl"): {**MARK, "rating": RATING},
}


def is_jafroc(file: File) -> bool:
    if file.extension not in WORKBOOKS:
        return False
    return any(plain(name) in names for name in Workbook(file).names for names in SHEETS)


def read_jafroc(file: File, levels: int | None) -> FrocStudy:
    book = Workbook(file)
    truth, *sheets = (_sheet(book, names) for names in SHEETS)
    lesions = truth[truth["LesionID"] != "0"]
    hits, alarms = (rows[~rows["rating"].isin(NOT_MARKED)] for rows in sheets)
    _refuse_other_paradigms(file, truth, lesions, hits, alarms)
    _check_marks(truth, lesions, hits, alarms)
    if hits.empty:
        raise InputError(f"{file.name} has no hits: its TP or LL sheet is empty.")
    marks, rows = pd.concat([hits, alarms], ignore_index=True), pd.concat(sheets)
    # A reader or modality without a mark may still be listed in the Truth sheet, or have rows that say "not marked".
    listed = {name: _listed(truth, name) for name in ("ModalityID", "ReaderID")}
    modalities, readers = (labels_of(pd.Series([*marks[name], *rows[name], *listed[name]])) for name in listed)
    ratings = marks["rating"].to_numpy(float)
    level = bin_ratings(ratings, levels)
    counts = np.zeros((2, *require_size(level.max() + 1, len(modalities.levels), len(readers.levels))))
    is_alarm = (marks.index >= len(hits)).astype(int)
    np.add.at(counts, (is_alarm, level, modalities.codes[: len(marks)], readers.codes[: len(marks)]), 1)
    if not listed["ReaderID"]:
        _require_all_pairs(rows, modalities.levels, readers.levels)
    sizes = len(lesions), truth["CaseID"].nunique()
    return FrocStudy(counts[0], counts[1], *sizes, modalities.levels, readers.levels, *_name_levels(ratings, level))


def _name_levels(ratings: Array, level: Array) -> tuple[tuple[float, ...], tuple[str, ...]]:
    """Ratings that are a level each keep their values. Bins are numbered, and say which ratings they hold."""
    ranges = pd.Series(ratings).groupby(level).agg(["min", "max"])
    if ranges["min"].equals(ranges["max"]):
        return tuple(ranges["min"]), ()
    ends = (dict.fromkeys(map(level_name, pair)) for pair in ranges.itertuples(index=False))
    return (), tuple(" to ".join(pair) for pair in ends)


def _require_all_pairs(rows: pd.DataFrame, modalities: tuple[str, ...], readers: tuple[str, ...]) -> None:
    read = set(zip(rows["ModalityID"], rows["ReaderID"], strict=True))
    missing = [pair for pair in product(modalities, readers) if pair not in read]
    if missing:
        modality, reader = missing[0]
        raise InputError(
            f"Modality {modality}, reader {reader} is missing: it has no marks. Every reader must read every modality."
        )


def _sheet(book: Workbook, names: tuple[str, ...]) -> pd.DataFrame:
    found = [name for name in book.names if plain(name) in names]
    if len(found) != 1:
        raise InputError(f"A JAFROC workbook needs one sheet called {' or '.join(names).upper()}; it has {len(found)}.")
    grid, spellings = book.grid(found[0]), SHEETS[names]
    if len(grid.cells) < 2:
        return pd.DataFrame(columns=list(spellings), dtype=float)
    optional = [name for name, others in spellings.items() if not others]
    table = read_columns(grid, spellings, optional, labels=[name for name in spellings if name != "rating"])
    table = table.dropna(how="all", subset=[name for name in table if name not in optional])
    for name in table:
        if name not in optional and table[name].isna().any():
            raise InputError(f"Sheet {grid.sheet}: row {table[name].isna().idxmax()} has no {name}.")
        table[name] = numbers_of(table, name) if name == "rating" else table[name].map(_identifier, na_action="ignore")
    return table


def _identifier(text: str) -> str:
    """007 on one sheet is 7 on another."""
    return re.sub(r"^0+(?=[0-9]+$)", "", text)


def _listed(truth: pd.DataFrame, name: str) -> list[str]:
    cells = truth.get(name, pd.Series()).dropna()
    lists = {frozenset(map(_identifier, filter(None, re.split(r"\s*[,;]\s*", cell)))) for cell in cells}
    if len(lists) > 1:
        raise InputError(f"Cases differ in their {name}: a split-plot study. Every reader must read every case.")
    return sorted(next(iter(lists), ()))


def _refuse_other_paradigms(
    file: File, truth: pd.DataFrame, lesions: pd.DataFrame, hits: pd.DataFrame, alarms: pd.DataFrame
) -> None:
    """Unless the Truth sheet names the paradigm, the sign of a forced response is a fixed number of ratings a case."""
    stated = {plain(cell).upper() for cell in truth.get("Paradigm", pd.Series()).dropna()}
    ratings = pd.concat([hits, alarms]).groupby(list(MARK)).size()
    pairs = len(ratings.index.droplevel("CaseID").unique())
    is_fixed = "FROC" not in stated and ratings.nunique() == 1 and len(ratings) == pairs * truth["CaseID"].nunique()
    if named := stated & set(RATED):
        paradigm = min(named)
    elif is_fixed and ratings.iloc[0] == 1:
        paradigm = "LROC" if alarms["CaseID"].isin(lesions["CaseID"]).any() else "ROC"
    elif is_fixed and len(hits) == pairs * len(lesions):
        paradigm = "ROI"
    else:
        return
    raise InputError(
        f"{file.name} is an {paradigm} study, with one rating for each {RATED[paradigm]}. This model needs "
        "free-response data, where a reader marks any number of places."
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
