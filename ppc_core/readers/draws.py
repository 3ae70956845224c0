"""Replicates drawn by other programs: JAGS, CmdStan, ArviZ, or any matrix."""

import io
import re
from collections.abc import Sequence
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.evaluation import unknown
from ppc_core.readers.delimited import find_separator
from ppc_core.readers.files import File, Source
from ppc_core.replicates import Replicates

INDEXED = re.compile(r"(.+?)(?:\[(\d+)\]|\.(\d+)\.?)")  # Yp[1]; y_rep.1 from CmdStan; Yp.1. from R
REPLICATE_NAME = re.compile(r"(?i)rep|pred|sim|new|tilde|^y[._]?p*$")
CODA_INDEX_LINE = re.compile(r"(\S+)\s+(\d+)\s+(\d+)\s*")


def read_draws(
    sources: Source | Sequence[Source],
    y: ArrayLike | None = None,
    variable: str | None = None,
    data: pd.DataFrame | None = None,
    name: str = "y",
) -> Replicates:
    """Replicates from a file per chain, with CODA's index file among them; or from ArviZ netCDF, which may hold y.

    `variable` names the replicates where several variables have one value per observation.
    """
    several = isinstance(sources, Sequence) and not isinstance(sources, str)
    files = list(map(File.open, cast("Sequence[Source]", sources if several else [sources])))
    if not files:
        raise InputError("Give at least one file of draws.")
    if is_netcdf(files[0]):
        stored, y_rep, variable = _netcdf(files[0], variable)
        observed = stored if y is None else y
        if observed is None:
            raise InputError(f"{files[0].name} has no observed_data for {variable}. Give the observed values too.")
        return Replicates(observed, y_rep, data, variable if y is None else name)
    if y is None:
        raise InputError("These files hold only draws. Give the observed values too.")
    texts = {at: file.text() for at, file in enumerate(files)}
    index = next((at for at, text in texts.items() if _is_coda_index(text)), None)
    places = "" if index is None else texts.pop(index)
    if not texts:
        raise InputError("A CODA index needs its chain files. Give them all together.")
    chains = []
    for at, text in texts.items():
        with files[at].read_as("draws"):
            table = _coda_chain(places, text) if places else _delimited(text)
            chains.append(_replicate_columns(table, np.size(y), variable))
    equal = len({len(chain) for chain in chains}) == 1
    return Replicates(y, np.concatenate(chains), data, name, chains=len(chains) if equal else 1)


def is_netcdf(file: File) -> bool:
    return file.extension in ("nc", "netcdf")


def _is_coda_index(text: str) -> bool:
    lines = [CODA_INDEX_LINE.fullmatch(line) for line in text[:2000].strip().splitlines()[:2]]
    return all(line and re.search("[A-Za-z]", line[1]) for line in lines)


def _coda_chain(index: str, chain: str) -> pd.DataFrame:
    values = pd.read_csv(io.StringIO(chain), sep=r"\s+", header=None)[1].to_numpy(float)
    places = CODA_INDEX_LINE.findall(index)
    if max(int(last) for *_, last in places) != len(values):
        raise InputError(f"The CODA index does not match a chain file of {len(values):,} lines. Use files of one run.")
    return pd.DataFrame({name: pd.Series(values[int(first) - 1 : int(last)]) for name, first, last in places})


def _delimited(text: str) -> pd.DataFrame:
    lines = text.splitlines()
    warmed_up = next((at for at, line in enumerate(lines) if line.startswith("# Adaptation terminated")), 0)
    kept = [(at, line) for at, line in enumerate(lines) if line.strip(" ,;\t") and not line.startswith("#")]
    header, rows = kept[0][1], [line for at, line in kept[1:] if at > warmed_up]
    separator = find_separator("\n".join([header, *rows[:5]]))
    decimal = "," if separator != "," and "," in "".join(rows[:5]) else "."
    fields = [field.strip('" ') for field in header.strip().split(None if separator == " " else separator)]
    counts = [str(at) for at in range(len(fields) + 1)]
    named = not re.fullmatch(r"[-+.,\d]+([eE][-+]?\d+)?", fields[0]) or (
        len(fields) > 3 and fields in (counts[:-1], counts[1:])
    )
    table = pd.read_csv(
        io.StringIO("\n".join([header, *rows])),
        sep=r"\s+" if separator == " " else separator,
        header=0 if named else None,
        decimal=decimal,
        skipinitialspace=True,
    )
    return table.drop(columns="Unnamed: 0", errors="ignore")


def _replicate_columns(table: pd.DataFrame, count: int, variable: str | None) -> Array:
    variables: dict[str, dict[int, object]] = {}
    for column in table:
        if match := INDEXED.fullmatch(str(column).strip()):
            variables.setdefault(match[1], {})[int(match[2] or match[3])] = column
    if not variables:
        if count not in table.shape:
            rows, columns = table.shape
            raise InputError(f"The draws have {rows:,} rows and {columns:,} columns, but y has {count:,} values.")
        return (table if table.shape[1] == count else table.T).to_numpy(float)
    if variable is None:
        fitting = [name for name, columns in variables.items() if len(columns) == count]
        likely = [name for name in fitting if REPLICATE_NAME.search(name)]
        if not fitting:
            sizes = listing(f"{name} has {len(columns):,}" for name, columns in variables.items())
            raise InputError(f"No variable has a value for each of the {count:,} observations: {sizes}.")
        if len(likely) != 1 or (likely[0].lower() == "y" and len(fitting) > 1):
            raise InputError(f"Which variable holds the replicates? Name one of: {listing(fitting)}.")
        variable = likely[0]
    if variable not in variables:
        raise unknown("variable", variable, list(variables))
    return table[[column for _, column in sorted(variables[variable].items())]].to_numpy(float)


def _netcdf(file: File, variable: str | None) -> tuple[Array | None, Array, str]:
    try:
        import h5netcdf
    except ImportError:
        raise InputError('netCDF needs an extra. In the project\'s folder, run: pip install ".[netcdf]"') from None
    with file.read_as("ArviZ netCDF"), h5netcdf.File(io.BytesIO(file.content), "r") as root:
        if "posterior_predictive" not in root.groups:
            raise InputError(f"{file.name} has no posterior_predictive group. Sample it before saving.")
        group = root["posterior_predictive"].variables
        names = [name for name in group if group[name].dimensions[:2] == ("chain", "draw")]
        if variable is None and len(names) != 1:
            raise InputError(f"Which variable holds the replicates? Name one of: {listing(names)}.")
        variable = variable or names[0]
        if variable not in names:
            raise unknown("variable", variable, names)
        file.require_unpacked(8 * int(np.prod(group[variable].shape, dtype=float)))
        y_rep = group[variable][...].reshape(*group[variable].shape[:2], -1)
        observed = root["observed_data"].variables if "observed_data" in root.groups else {}
        alike = [
            name
            for name in observed
            if name not in observed[name].dimensions and observed[name].shape == group[variable].shape[2:]
        ]
        match = variable if variable in alike else alike[0] if len(alike) == 1 else None
        return (observed[match][...].ravel() if match else None), y_rep, match or variable
