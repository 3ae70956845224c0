"""Where ArviZ keeps its groups of variables: in a netCDF file, or in memory."""

import io
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Protocol

import h5py
import xarray as xr

from ppc_core.errors import InputError
from ppc_core.readers.files import File
from ppc_core.readers.pairing import require_values

POSTERIOR, REPLICATES, LOG_LIKELIHOOD = "posterior", "posterior_predictive", "log_likelihood"
OBSERVED, CONSTANTS = "observed_data", "constant_data"


class Tree(Protocol):
    name: str

    def group(self, name: str) -> xr.Dataset:
        """Its values are read only when asked for. A group that is not there is empty."""

    def reading(self) -> AbstractContextManager[None]:
        """Turns the libraries' failures into messages."""

    def require_values(self, count: int) -> None: ...


class SavedTree:
    def __init__(self, file: File) -> None:
        self.file, self.name = file, file.name

    def require_values(self, count: int) -> None:
        require_values(count)

    def reading(self) -> AbstractContextManager[None]:
        return self.file.read_as("ArviZ netCDF")

    def group(self, name: str) -> xr.Dataset:
        with h5py.File(io.BytesIO(self.file.content)) as root:
            if name not in root:
                return xr.Dataset()
            for dataset in root[name].values():
                if not isinstance(dataset, h5py.Dataset):
                    continue
                if dataset.external or dataset.is_virtual:
                    raise InputError(f"{self.name} keeps its values in other files. Save it as one file.")
                if dataset.ndim == 1:  # xarray reads labels at once
                    self.file.require_unpacked(dataset.nbytes)
        return xr.open_dataset(io.BytesIO(self.file.content), engine="h5netcdf", group=name, decode_timedelta=False)


class TreeInMemory:
    """Of a DataTree, an InferenceData, a fit of CmdStanPy, or the replicates alone as a Dataset or DataArray."""

    def __init__(self, source: Any) -> None:
        self.name = f"Your {type(source).__name__}"
        self._groups: Mapping[str, Any] = source
        if hasattr(type(source), "draws_xr"):
            self._groups = {POSTERIOR: source.draws_xr()}
        elif isinstance(source, xr.DataArray):
            self._groups = {REPLICATES: source.to_dataset(name=source.name or "y_rep")}
        elif isinstance(source, xr.Dataset) or (isinstance(source, xr.DataTree) and source.is_leaf):
            self._groups = {REPLICATES: source}

    @contextmanager
    def reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{self.name} cannot be read as ArviZ's groups of draws: {error}") from error

    def group(self, name: str) -> xr.Dataset:
        group = self._groups[name] if name in self._groups else xr.Dataset()
        return group.to_dataset() if isinstance(group, xr.DataTree) else group

    def require_values(self, count: int) -> None:
        """It is in memory already."""
