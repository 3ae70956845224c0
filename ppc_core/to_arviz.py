"""A fit as ArviZ's tree of labelled arrays."""

from collections.abc import Collection
from importlib.metadata import version

import numpy as np
import pandas as pd
import xarray as xr

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.froc.model import Froc
from ppc_core.language.categories import holds_numbers, numbers_or_text
from ppc_core.limits import MAX_ARVIZ_VALUES
from ppc_core.replicates import ModelReplicates
from ppc_core.sampling.diagnostics import SUPERCHAINS

SAMPLE, ROW = ("chain", "draw"), "row"


def tree_of(replicates: ModelReplicates, thin: int) -> xr.DataTree:
    """Walkers are pooled as for our own R-hat: ArviZ would take so many short chains for a failure to converge."""
    chains = SUPERCHAINS if replicates.chains % SUPERCHAINS == 0 else replicates.chains
    draws = np.arange(replicates.draws).reshape(chains, -1)[:, ::thin]
    if draws.size * len(replicates.y) > MAX_ARVIZ_VALUES:
        enough = -(-replicates.draws * len(replicates.y) // MAX_ARVIZ_VALUES) + 1
        raise InputError(
            f"{draws.size:,} draws of {len(replicates.y):,} observations would take too much memory. Keep fewer, "
            f"with to_arviz(thin={enough})."
        )
    sample = {name: np.arange(size) for name, size in zip(SAMPLE, draws.shape, strict=True)}
    rows, outcome = {ROW: _row_labels(replicates)}, _name(replicates.design.name, (*SAMPLE, ROW))

    # A count of a FROC study is known by its place, and not by its number.
    places = _places(replicates.design.data) if isinstance(replicates.model, Froc) else {}

    def by_draw(values: Array) -> xr.Dataset:
        return xr.Dataset({outcome: ((*SAMPLE, ROW), values.reshape(*draws.shape, -1))}, sample | rows | places)

    # ArviZ tells counts from measurements by their type.
    kind = np.int64 if replicates.design.discrete else float
    columns = {
        _name(name, (*SAMPLE, ROW)): (ROW, numbers_or_text(each)) for name, each in replicates.design.data.items()
    }
    groups = {
        "posterior": _posterior(replicates, draws).assign_coords(sample),
        "posterior_predictive": by_draw(replicates.take(draws.ravel()).astype(kind, copy=False)),
        "log_likelihood": by_draw(replicates.log_likelihood(draws.ravel())),
        "observed_data": xr.Dataset({outcome: (ROW, replicates.y.astype(kind))}, rows | places),
    }
    if columns:
        groups["constant_data"] = xr.Dataset(columns, rows)
    made_by = {"inference_library": "ppc-explorer", "inference_library_version": version("ppc-explorer")}
    return xr.DataTree.from_dict({name: group.assign_attrs(made_by) for name, group in groups.items()})


def _places(table: pd.DataFrame) -> dict[str, tuple[str, Array]]:
    """As coordinates along the rows. Confidence levels stay whole numbers."""
    return {
        str(name): (ROW, column.to_numpy() if holds_numbers(column) else numbers_or_text(column))
        for name, column in table.items()
    }


def _posterior(replicates: ModelReplicates, draws: Array) -> xr.Dataset:
    model, variables = replicates.model, {}
    labels: dict[str, list[str]] = {}
    for parameter, values in replicates.parameters.items():
        dimensions = []
        for axis, along in zip(model.axis_names(parameter), model.axis_labels(parameter), strict=True):
            name = _name(axis, (*SAMPLE, *replicates.parameters))
            labels[name] = list(along)
            dimensions.append(name)
        variables[_name(parameter, SAMPLE)] = (*SAMPLE, *dimensions), values[draws]
    return xr.Dataset(variables, labels)


def _name(text: object, taken: Collection[str]) -> str:
    """A slash would part a tree's path."""
    name = str(text).replace("/", "÷")
    while name in taken:
        name += "_"
    return name


def _row_labels(replicates: ModelReplicates) -> Array:
    """The table's own, where they tell the rows apart."""
    rows = replicates.model.rows
    if rows is None or not rows.labels.is_unique or isinstance(rows.labels, pd.MultiIndex):
        return np.arange(len(replicates.y))
    return (
        rows.labels.to_numpy()
        if pd.api.types.is_integer_dtype(rows.labels)
        else numbers_or_text(rows.labels.to_series())
    )
