"""ArviZ's files and objects. xarray pairs replicates with observations by the names of dimensions and by labels."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown
from ppc_core.readers.draw_names import (
    certain_variable,
    is_log_likelihood,
    is_named_after,
    is_parameter,
    suggests_replicates,
    which_variable,
)
from ppc_core.readers.pairing import NO_LOG_LIKELIHOOD, Found, pair_with_vector
from ppc_core.readers.trees import CONSTANTS, LOG_LIKELIHOOD, OBSERVED, POSTERIOR, REPLICATES, Tree

SAMPLE = ("chain", "draw")
AUTOMATIC_DIMENSION = re.compile(r".*dim_\d+")  # what ArviZ calls one that was given no name


class ArvizDraws:
    """Each tree holds one or more chains of the same run."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.trees, first = trees, trees[0]
        with first.reading():
            self._group, self._variables = REPLICATES, _drawn(first.group(REPLICATES))
            if not self._variables:  # Stan's generated quantities stay among the parameters unless they are named
                drawn = _drawn(first.group(POSTERIOR))
                self._group = POSTERIOR
                self._variables = [name for name in drawn if suggests_replicates(name) and not is_parameter(name)]
            self._observed = [str(name) for name in first.group(OBSERVED)]
        if not self._variables:
            raise InputError(
                f"{first.name} has no draws in a {REPLICATES} group. Sample it first: in PyMC with "
                'sample_posterior_predictive(idata, extend_inferencedata=True), in Bambi with predict(idata, kind="'
                'response"), and in Stan as a generated quantity called y_rep.'
            )

    def variables(self, count: int | None) -> list[str]:
        return self._variables

    def observed_variables(self) -> list[str]:
        return self._observed

    def find(self, y: Any, variable: str | None, data: pd.DataFrame | None, outcome: str) -> Found:
        variable = variable or self._choose(y if isinstance(y, str) else outcome)
        is_stored = y is None or isinstance(y, str)
        partner = y if isinstance(y, str) else self._partner(variable)
        if is_stored and not partner:
            others = f", or name one of: {listing(self._observed)}" if self._observed else ""
            raise InputError(
                f"{self.trees[0].name} has no {OBSERVED} named after {variable}. Give the observed values too{others} "
                "(y= in Python)."
            )
        arrays = self._load_all(self._group, variable)
        layout = arrays[0].isel(chain=0, draw=0, drop=True)
        stored = self._stored(partner) if partner else None
        # A namesake of another size is no guide to the order of values that the user gives.
        if stored is not None and (is_stored or stored.size == layout.size):
            layout = stored
        if not is_stored:
            layout = _in_order_of(layout, y, data)
        found = Found(variable, self._chains(arrays, layout))
        try:
            found.log_likelihood = self._log_likelihood([partner, variable], arrays, layout)
        except InputError as error:
            found.notes.append(f"{NO_LOG_LIKELIHOOD} {error}")
        if is_stored:
            found.y, found.outcome, found.data = layout.to_numpy().ravel(), partner, self._constants(layout)
        else:
            _check_own_values(found, layout, np.asarray(y, dtype=float), has_values=stored is not None)
        return found

    def _chains(self, arrays: Sequence[xr.DataArray], layout: xr.DataArray) -> list[Array]:
        chains: list[Array] = []
        for tree, array in zip(self.trees, arrays, strict=True):
            with tree.reading():
                aligned = _aligned(array, layout, f"{array.name} in {tree.name}")
                chains += list(aligned.to_numpy().astype(float, copy=False).reshape(*aligned.shape[:2], -1))
        return chains

    def _log_likelihood(self, names: list[str], replicates: list[xr.DataArray], layout: xr.DataArray) -> list[Array]:
        """That of the outcome with one of these `names`. Stan's log_lik will do if there is only one outcome."""
        with self.trees[0].reading():
            places = [
                (group, name) for group in (LOG_LIKELIHOOD, POSTERIOR) for name in _drawn(self.trees[0].group(group))
            ]
        fitting = [(group, name) for group, name in places if group == LOG_LIKELIHOOD and name in names]
        if not fitting and len(self._variables) == 1:
            fitting = [(group, name) for group, name in places if is_log_likelihood(name)]
        if not fitting:
            return []
        arrays = self._load_all(*fitting[0])
        return self._chains(list(map(_of_same_draws, arrays, replicates)), layout)

    def _constants(self, layout: xr.DataArray) -> pd.DataFrame:
        """Columns for statistics and plots: the constant data along the observations, and a matrix's labels."""
        columns = {name: each for name, each in layout.coords.items() if layout.ndim > 1 or name not in layout.dims}
        with suppress(InputError), self.trees[0].reading():
            for name, array in self.trees[0].group(CONSTANTS).items():
                is_unnamed = array.ndim == 1 == layout.ndim and AUTOMATIC_DIMENSION.fullmatch(str(array.dims[0]))
                if array.ndim and (is_unnamed or set(array.dims) <= set(layout.dims)):
                    along = layout.isel({each: 0 for each in layout.dims if each not in array.dims and not is_unnamed})
                    with suppress(InputError):  # it is of something else
                        columns[name] = _aligned(array, along, str(name))
        table = pd.DataFrame(
            {
                str(name): each.variable.set_dims(dict(layout.sizes)).transpose(*layout.dims).to_numpy().ravel()
                for name, each in columns.items()
                if each.ndim and not AUTOMATIC_DIMENSION.fullmatch(str(name))
            },
            index=range(layout.size),
        )
        return table.mask(table == "")

    def _choose(self, outcome: str) -> str:
        """The group holds replicates, but a program may have put means or other quantities beside them."""
        with_namesake = [name for name in self._variables if name in self._observed]
        if outcome in self._variables:
            return outcome
        if len(with_namesake) == 1:
            return with_namesake[0]
        only = self._variables[0]
        if len(self._variables) == 1 and (self._partner(only) or not is_parameter(only)):
            return only
        if not with_namesake and (certain := certain_variable(self._variables, outcome)):
            return certain
        raise which_variable(self._variables)

    def _partner(self, variable: str) -> str:
        """The observed variable of the same name, or the one that it is named after, as y_rep is after y."""
        if variable in self._observed:
            return variable
        related = [name for name in self._observed if is_named_after(variable, name)]
        return related[0] if len(related) == 1 else ""

    def _load_all(self, group: str, name: str) -> list[xr.DataArray]:
        arrays, size = [], 0
        for tree in self.trees:
            with tree.reading():
                variables = tree.group(group)
                if name not in variables:
                    raise InputError(f"{tree.name}: {unknown(f'{group} variable', name, list(map(str, variables)))}")
                array = variables[name]
                size += array.size * np.dtype(float).itemsize
                tree.require_unpacked(size)
                if not array.size or (group != OBSERVED and "draw" not in array.dims):
                    raise InputError(f"{name} in {tree.name} has no values to check.")
                if group != OBSERVED and "chain" not in array.dims:
                    array = array.expand_dims("chain")
                arrays.append(array.compute())
        return arrays

    def _stored(self, name: str) -> xr.DataArray:
        first, *others = self._load_all(OBSERVED, name)
        for tree, other in zip(self.trees[1:], others, strict=True):
            if not _aligned(other, first, f"{name} in {tree.name}").variable.equals(first.variable):
                raise InputError(f"{self.trees[0].name} and {tree.name} have different observed values of {name}.")
        return first


def _drawn(group: xr.Dataset) -> list[str]:
    return [str(name) for name, array in group.items() if "draw" in array.dims]


def _of_same_draws(log_likelihood: xr.DataArray, replicates: xr.DataArray) -> xr.DataArray:
    """Replicates are often drawn for a thinned posterior. Their labels then tell which, unless they count afresh."""
    for name in SAMPLE:
        if log_likelihood.sizes[name] == replicates.sizes[name]:
            continue
        wanted, known = (each.get_index(name) for each in (replicates, log_likelihood))
        if not known.is_unique or not wanted.isin(known).all() or wanted.equals(known[: len(wanted)]):
            raise InputError("It is not of the same draws as the replicates.")
        log_likelihood = log_likelihood.sel({name: wanted})
    return log_likelihood


def _aligned(array: xr.DataArray, layout: xr.DataArray, what: str) -> xr.DataArray:
    """With chain and draw first, and then the dimensions and labels of `layout`, in its order."""
    own = [name for name in array.dims if name not in (*SAMPLE, *layout.dims)]
    wanted = [name for name in layout.dims if name not in array.dims]
    mismatch = InputError(
        f"{what} has the dimensions {_sizes(array)}, which do not match those of the observations, {_sizes(layout)}."
    )
    if len(own) != len(wanted):
        raise mismatch
    for old, new in zip(own, wanted, strict=True):
        if AUTOMATIC_DIMENSION.fullmatch(str(old)) or AUTOMATIC_DIMENSION.fullmatch(str(new)):
            array = array.drop_vars([old], errors="ignore")  # its labels only count
        elif len(own) > 1:
            raise mismatch
        array = array.drop_vars([new], errors="ignore").rename({old: new})
    if any(array.sizes[name] != size for name, size in layout.sizes.items()):
        raise mismatch
    for name in set(layout.dims) & set(layout.indexes) & set(array.indexes):
        labels, theirs = layout.indexes[name], array.indexes[name]
        if labels.equals(theirs):
            continue
        if not labels.is_unique or set(labels) != set(theirs):
            raise InputError(f"{what} and the observations have different labels along {name}, so they cannot pair.")
        array = array.sel({name: labels})
    return array.transpose(*SAMPLE, *layout.dims, missing_dims="ignore")


def _sizes(array: xr.DataArray) -> str:
    return f"({listing(f'{name}: {size}' for name, size in array.sizes.items() if name not in SAMPLE)})"


def _in_order_of(layout: xr.DataArray, y: Any, data: pd.DataFrame | None) -> xr.DataArray:
    """Follows the user's labels: those of y, or a column of `data` that is named after the dimension."""
    if isinstance(y, xr.DataArray) and set(y.dims) == set(layout.dims):
        return _aligned(layout, y, "The file")
    if layout.ndim != 1 or layout.dims[0] not in layout.indexes:
        return layout
    dimension = layout.dims[0]
    labels = layout.indexes[dimension]
    if isinstance(data, pd.DataFrame) and dimension in data:
        theirs = pd.Index(data[dimension])
    elif isinstance(y, pd.Series) and not AUTOMATIC_DIMENSION.fullmatch(str(dimension)):
        theirs = y.index
    else:
        return layout
    if isinstance(theirs, pd.RangeIndex) or not labels.is_unique or len(theirs) != len(labels):
        return layout
    return layout.sel({dimension: list(theirs)}) if set(theirs) == set(labels) else layout


def _check_own_values(found: Found, layout: xr.DataArray, y: np.ndarray, has_values: bool) -> None:
    """Values that the user gives must have the file's shape, or be a vector of its size."""
    if y.size != layout.size or (np.squeeze(y).ndim > 1 and y.shape != layout.shape):
        raise InputError(f"{found.variable} has the dimensions {_sizes(layout)}, but y has the shape {y.shape}.")
    is_flattened = layout.ndim > 1 and np.squeeze(y).ndim == 1
    if is_flattened:
        pair_with_vector(found, np.array(list(np.ndindex(layout.shape))), y.ravel(), by_columns=False)
    if not has_values or layout.dtype.kind not in "biuf":
        return
    theirs = layout.to_numpy().astype(float).ravel()
    if not np.allclose(np.sort(theirs), np.sort(y.ravel())):
        found.drop_log_likelihood(f"It is of the {OBSERVED}, and y has other values.")
    elif not is_flattened and not np.allclose(theirs, y.ravel()):
        raise InputError(
            f"y holds the file's {OBSERVED} in another order, so it would pair with the wrong replicates. "
            "Use the file's own values, or put the rows in its order."
        )
