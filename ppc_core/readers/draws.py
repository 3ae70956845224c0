"""Replicates drawn by other programs: JAGS, CmdStan, ArviZ, R, or any matrix."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ppc_core.errors import InputError
from ppc_core.formatting import sentences
from ppc_core.language.categories import holds_numbers
from ppc_core.readers.draw_columns import DrawColumns
from ppc_core.readers.draw_names import is_named_after
from ppc_core.readers.files import File, Source
from ppc_core.readers.pairing import Found, likeliest_observed
from ppc_core.replicates import Replicates

HDF5_SIGNATURE = b"\x89HDF"
COMPARED_DRAWS = 200  # enough to tell which column the replicates resemble


class Draws(Protocol):
    """The files of one run, opened."""

    def variables(self, count: int | None) -> list[str]:
        """Those that could be the replicates of so many observations."""

    def observed_variables(self) -> list[str]:
        """Those whose observed values the files hold."""

    def find(self, y: Any, variable: str | None, data: pd.DataFrame | None, outcome: str) -> Found: ...


class ImportedReplicates(Replicates):
    """`variable` is the one that was read, and `notes` say what was dropped or assumed."""

    def __init__(self, found: Found, y: ArrayLike, data: pd.DataFrame | None, name: str) -> None:
        equal = len({len(chain) for chain in found.chains}) == 1
        if not all(np.isfinite(chain).all() for chain in found.log_likelihood):
            found.drop_log_likelihood("Some of its values are missing or infinite.")
        log_likelihood = np.concatenate(found.log_likelihood) if found.log_likelihood else None
        super().__init__(y, np.concatenate(found.chains), data, name, len(found.chains) if equal else 1, log_likelihood)
        self.variable, self.notes = found.variable, list(dict.fromkeys(found.notes))
        if incomplete := np.isnan(self.y_rep).any(axis=1).sum():
            self.notes.append(f"Values are missing in {incomplete:,} of the draws.")

    def __repr__(self) -> str:
        likelihood = "" if self.rows is None else ", with a log likelihood"
        return f"{super().__repr__()}, read from {self.variable}{likelihood}"

    @property
    def summary(self) -> str:
        return sentences(f"{self}.", *self.notes)


def read_draws(
    sources: Source | Sequence[Source] | Any,
    y: ArrayLike | str | None = None,
    variable: str | None = None,
    data: pd.DataFrame | None = None,
    name: str = "y",
) -> ImportedReplicates:
    """Replicates from a file per chain, with CODA's index file among them; from a fit of CmdStanPy; or from
    ArviZ's netCDF, DataTree or InferenceData, which may hold y.

    `variable` names the replicates where their name leaves doubt. For ArviZ, `y` may name an observed variable.
    """
    if is_in_memory(sources):
        from ppc_core.readers.arviz import ArvizDraws
        from ppc_core.readers.trees import TreeInMemory

        return replicates_from(ArvizDraws([TreeInMemory(sources)]), y, variable, data, name)
    several = sources if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]
    for source in several:
        if not isinstance(source, str | os.PathLike | File) and not hasattr(source, "read"):
            raise InputError(
                f"read_draws takes files, an ArviZ object or a fit of CmdStanPy, not a {type(source).__name__}. "
                "For arrays, use Replicates(y, y_rep)."
            )
    return replicates_from(open_draws(list(map(File.open, several))), y, variable, data, name)


def is_in_memory(source: object) -> bool:
    """Whether it is an object of xarray, ArviZ or CmdStanPy, told without importing them."""
    if isinstance(source, Mapping) and hasattr(source, "groups"):  # a DataTree, or the InferenceData before it
        return True
    return type(source).__module__.startswith("xarray.") or hasattr(type(source), "draws_xr")


def is_netcdf(file: File) -> bool:
    return file.extension in ("nc", "nc4", "netcdf") or file.content.startswith(HDF5_SIGNATURE)


def open_draws(files: Sequence[File]) -> Draws:
    if not files:
        raise InputError("Give at least one file of draws.")
    files = list(map(File.open, files))
    if not any(map(is_netcdf, files)):
        return DrawColumns(files)
    if not all(map(is_netcdf, files)):
        raise InputError("netCDF files cannot be joined with other kinds. Give the files of one run.")
    from ppc_core.readers.arviz import ArvizDraws  # xarray is slow to import, and seldom needed
    from ppc_core.readers.trees import SavedTree

    return ArvizDraws(list(map(SavedTree, files)))


def replicates_from(
    draws: Draws, y: Any, variable: str | None = None, data: pd.DataFrame | None = None, name: str = "y"
) -> ImportedReplicates:
    if y is None or isinstance(y, str):
        found = draws.find(y, variable, data, name)
        return ImportedReplicates(found, cast("ArrayLike", found.y), found.data, found.outcome)
    try:
        values = np.asarray(y, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"y must be an array of numbers: {error}.") from None
    found = draws.find(y, variable, data, name)
    return ImportedReplicates(found, y if values.ndim == 1 else values.ravel(), data, name)


def observed_column(draws: Draws, table: pd.DataFrame, variable: str | None) -> str:
    """The column that the replicates are named after, as y_rep is after y, or else the one that they resemble."""
    numeric = table[[name for name in table if holds_numbers(table[name])]]
    if not numeric.shape[1]:
        raise InputError("No column holds numbers, so none can be the observed values. Check the preview.")
    if numeric.shape[1] == 1:
        return str(numeric.columns[0])
    names = draws.variables(len(table))
    outcome = next((column for column in numeric if any(is_named_after(name, column) for name in names)), "y")
    found = draws.find(np.zeros(len(table)), variable, table, outcome)
    named = [column for column in numeric if is_named_after(found.variable, column)]
    return named[0] if named else likeliest_observed(numeric, found.chains[0][:COMPARED_DRAWS])
