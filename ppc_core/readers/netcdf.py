"""ArviZ's netCDF files. xarray pairs replicates with observations by the names of dimensions and by their labels."""

import io
import re
from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np
import pandas as pd
import xarray as xr

from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown
from ppc_core.readers.draw_names import certain_variable, is_named_after, is_parameter, which_variable
from ppc_core.readers.files import File
from ppc_core.readers.pairing import Found, pair_with_vector

REPLICATES, OBSERVED = "posterior_predictive", "observed_data"
SAMPLE = ("chain", "draw")
AUTOMATIC_DIMENSION = re.compile(r".*dim_\d+")  # what ArviZ calls one that was given no name


class NetcdfDraws:
    """Each file holds one or more chains of the same run."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        with files[0].read_as("ArviZ netCDF"):
            replicates = _group(files[0], REPLICATES)
            self._variables = [str(name) for name, array in replicates.items() if "draw" in array.dims]
            self._observed = [str(name) for name in _group(files[0], OBSERVED)]
        if not self._variables:
            raise InputError(f"{files[0].name} has no draws in a {REPLICATES} group. Sample it before saving.")

    def variables(self, count: int | None) -> list[str]:
        return self._variables

    def observed_variables(self) -> list[str]:
        return self._observed

    def find(self, y: Any, variable: str | None, data: pd.DataFrame | None, outcome: str) -> Found:
        variable = variable or self._choose(y if isinstance(y, str) else outcome)
        is_stored = y is None or isinstance(y, str)
        partner = y if isinstance(y, str) else self._partner(variable)
        if is_stored and not partner:
            others = f", or name one of: {listing(self._observed)} (y= in Python)" if self._observed else ""
            raise InputError(
                f"{self.files[0].name} has no {OBSERVED} named after {variable}. Give the observed values too{others}."
            )
        arrays = self._load_all(REPLICATES, variable)
        layout = arrays[0].isel(chain=0, draw=0, drop=True)
        stored = self._stored(partner) if partner else None
        # A namesake of another size is no guide to the order of values that the user gives.
        if stored is not None and (is_stored or stored.size == layout.size):
            layout = stored
        if not is_stored:
            layout = _in_order_of(layout, y, data)
        found = Found(variable, [])
        for file, array in zip(self.files, arrays, strict=True):
            with file.read_as("ArviZ netCDF"):
                aligned = _aligned(array, layout, f"{variable} in {file.name}")
                found.chains += list(aligned.to_numpy().astype(float).reshape(*aligned.shape[:2], -1))
        if is_stored:
            found.y, found.outcome = layout.to_numpy().ravel(), partner
        else:
            _check_own_values(found, layout, np.asarray(y, dtype=float), has_values=stored is not None)
        return found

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
        for file in self.files:
            with file.read_as("ArviZ netCDF"):
                variables = _group(file, group)
                if name not in variables:
                    raise InputError(f"{file.name}: {unknown(f'{group} variable', name, list(map(str, variables)))}")
                array = variables[name]
                size += array.size * np.dtype(float).itemsize
                file.require_unpacked(size)
                if not array.size or (group == REPLICATES and "draw" not in array.dims):
                    raise InputError(f"{name} in {file.name} has no values to check.")
                if group == REPLICATES and "chain" not in array.dims:
                    array = array.expand_dims("chain")
                arrays.append(array.load())
        return arrays

    def _stored(self, name: str) -> xr.DataArray:
        first, *others = self._load_all(OBSERVED, name)
        for file, other in zip(self.files[1:], others, strict=True):
            if not _aligned(other, first, f"{name} in {file.name}").variable.equals(first.variable):
                raise InputError(f"{self.files[0].name} and {file.name} have different observed values of {name}.")
        return first


def _group(file: File, name: str) -> xr.Dataset:
    """Its values are read only when asked for. A group that the file lacks is empty."""
    with h5py.File(io.BytesIO(file.content)) as root:
        if name not in root:
            return xr.Dataset()
        for dataset in root[name].values():
            if not isinstance(dataset, h5py.Dataset):
                continue
            if dataset.external or dataset.is_virtual:
                raise InputError(f"{file.name} keeps its values in other files. Save it as one file.")
            if dataset.ndim == 1:  # xarray reads labels at once
                file.require_unpacked(dataset.nbytes)
    return xr.open_dataset(io.BytesIO(file.content), engine="h5netcdf", group=name, decode_timedelta=False)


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
    if layout.ndim > 1 and np.squeeze(y).ndim == 1:
        pair_with_vector(found, np.array(list(np.ndindex(layout.shape))), y.ravel(), by_columns=False)
    elif has_values and layout.dtype.kind in "biuf":
        theirs = layout.to_numpy().astype(float).ravel()
        if not np.allclose(theirs, y.ravel()) and np.allclose(np.sort(theirs), np.sort(y.ravel())):
            raise InputError(
                f"y holds the file's {OBSERVED} in another order, so it would pair with the wrong replicates. "
                "Use the file's own values, or put the rows in its order."
            )
