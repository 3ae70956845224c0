"""ArviZ's files and objects. xarray pairs replicates with observations by the names of dimensions and by labels."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing, require_distinct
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
from ppc_core.readers.row_order import (
    Order,
    Witness,
    agreeing,
    have_same_values,
    merely_counts,
    orders_by_label,
    outcome_column,
)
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
        if data is not None:
            data = pd.DataFrame(data)
            require_distinct(data.columns)
        if not is_stored:
            layout = self._in_order_of(layout, y, data, partner if layout is stored else "")
        found = Found(variable, self._chains(arrays, layout))
        try:
            found.log_likelihood = self._log_likelihood([partner, variable], arrays, layout)
        except InputError as error:
            found.notes.append(f"{NO_LOG_LIKELIHOOD} {error}")
        if is_stored:
            found.y, found.outcome = layout.to_numpy().ravel(), partner
            found.data = self._constants(layout) if data is None else self._paired(data, layout, partner, found.notes)
        else:
            _check_own_values(found, layout, np.asarray(y, dtype=float), has_values=stored is not None)
        return found

    def _paired(self, data: pd.DataFrame, observed: xr.DataArray, outcome: str, notes: list[str]) -> pd.DataFrame:
        """The user's table, with its rows in the order of the stored observations."""
        if len(data) != observed.size:
            raise InputError(f"data has {len(data):,} rows, but {outcome} has {observed.size:,} observations.")
        witnesses = self._witnesses(data, observed, outcome)
        order, *others = agreeing(_orders(observed, data, data.index), witnesses)
        if not order.is_certain and any(not np.array_equal(order.places, each.places) for each in others):
            raise InputError(
                "The index of data gives its rows another order than their positions do, and nothing tells which was "
                f"fitted. Add the observed values as a column {outcome}, or pass data.reset_index(drop=True) if the "
                "rows are in the fitted order."
            )
        if not np.array_equal(order.places, np.arange(len(data))):
            notes.append(f"Paired the rows of data with the draws by the labels in {order.holder}.")
        return data.iloc[np.argsort(order.places)]

    def _in_order_of(self, layout: xr.DataArray, y: Any, data: pd.DataFrame | None, outcome: str) -> xr.DataArray:
        """Follows the user's own values. `outcome` names the observed variable, if `layout` holds one."""
        if isinstance(y, xr.DataArray) and set(y.dims) == set(layout.dims):
            return _aligned(layout, y, "The file")
        if layout.ndim != 1 or np.size(y) != layout.size:
            return layout
        own, witnesses = pd.Series(np.asarray(y, dtype=float).ravel()), []
        is_observed = bool(outcome) and have_same_values(own, _values(layout))
        if is_observed:
            witnesses.append(Witness("y", own, _values(layout), OBSERVED))
        if data is not None and len(data) == layout.size:
            witnesses += self._witnesses(data, layout, outcome if is_observed else "")
        index = y.index if isinstance(y, pd.Series) else None
        order, *others = agreeing(_orders(layout, data, index), witnesses)
        is_unlabelled = AUTOMATIC_DIMENSION.fullmatch(str(layout.dims[0])) or (
            index is not None and merely_counts(index)
        )
        if others and not order.is_certain and is_unlabelled:
            order = others[-1]
        return layout.isel({layout.dims[0]: order.places})

    def _witnesses(self, data: pd.DataFrame, layout: xr.DataArray, outcome: str) -> list[Witness]:
        """The columns of `data` that are stored with the draws too. A constant of other values may be anything."""
        witnesses = []
        if outcome and (column := outcome_column(data, outcome, _values(layout))) is not None:
            witnesses.append(Witness(f"The column {column} of data", data[column], _values(layout), OBSERVED))
        for name, stored in self._constants(layout).items():
            if name in data and have_same_values(data[name], stored):
                witnesses.append(Witness(f"The column {name} of data", data[name], stored, CONSTANTS))
        return witnesses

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
                size += array.size
                tree.require_values(size)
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


def _orders(layout: xr.DataArray, data: pd.DataFrame | None, index: pd.Index | None) -> list[Order]:
    """Those that the user's rows may be in. The last is by position."""
    by_position = Order(np.arange(layout.size))
    if layout.ndim != 1:
        return [by_position]
    return [*orders_by_label(layout.get_index(layout.dims[0]), data, index), by_position]


def _values(layout: xr.DataArray) -> pd.Series:
    return pd.Series(layout.to_numpy().ravel())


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
