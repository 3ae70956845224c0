"""R's .rds and .RData files: their data frames, arrays and lists."""

import bz2
import gzip
import io
import lzma
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.errors import InputError, require_distinct
from ppc_core.limits import MAX_R_TEXTS, MAX_UNPACKED_BYTES
from ppc_core.readers.files import File
from ppc_core.readers.grid import require_size
from ppc_core.readers.layout import ROW_NAMES

Attributes = Mapping[str, Any]
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}
SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
NOT_DATA = ("CLO", "ENV", "LANG", "S4", "BUILTIN", "SPECIAL", "PROM", "EXTPTR")  # R's own names for these types
# What stands before each piece of text: in ASCII, in UTF-8, in Latin-1, and missing.
TEXT_MARKS = (b"\0\x04\0\x09\0\0", b"\0\0\x80\x09\0\0", b"\0\0\x40\x09\0\0", b"\0\0\0\x09\xff\xff\xff\xff")
FREQUENCY = "Freq"
WAY_OUT = 'In R, save the data alone with saveRDS(data, "data.rds").'


def r_objects(file: File) -> dict[str, Any]:
    """A workspace's objects by name, less its functions and the like; or the one object of an .rds file."""
    import rdata  # slow to import, and seldom needed

    content = file.content
    if unpack := UNPACKERS.get(content[:2]):
        with file.read_as("an R data file"):
            content = unpack(io.BytesIO(content)).read(MAX_UNPACKED_BYTES + 1)
        file.require_unpacked(len(content))
    if sum(map(content.count, TEXT_MARKS)) > MAX_R_TEXTS:  # rdata takes them one by one, slowly
        raise InputError(
            f"{file.name} holds more cells of text than the limit of {MAX_R_TEXTS:,} for R's files. In R, turn the "
            "columns of text into factors, or save the table with write.csv."
        )
    is_workspace = content.startswith(b"RD")
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content, extension=".rda" if is_workspace else ".rds")
            converter = rdata.conversion.SimpleConverter(CLASSES, default_encoding="utf-8")
            stored = _pairs(parsed.object, converter) if is_workspace else [(file.name, parsed.object)]
            return {name: _convert(value, converter) for name, value in stored if not _holds_code(value)}
    except InputError:
        raise
    except Exception as error:  # rdata fails in many ways, most of them without a message
        raise InputError(
            f"{file.name} cannot be read as R data: it is damaged, or holds an object that only R can read, such as "
            f"a fitted model. {WAY_OUT}"
        ) from error


def _pairs(pairs: Any, converter: Any) -> Iterator[tuple[str, Any]]:
    """The objects of a workspace, or the attributes of an object, by name and as stored."""
    while pairs is not None and pairs.info.type.name == "LIST":
        value, rest = pairs.value
        yield str(converter.convert(pairs.tag)), value
        pairs = rest


def _convert(stored: Any, converter: Any) -> Any:
    """Contingency tables are taken apart here, since rdata fails on dimensions without names."""
    attributes = dict(_pairs(stored.attributes, converter))
    classes = list(converter.convert(attributes["class"])) if "class" in attributes else []
    if "ftable" in classes:  # along its rows, and along its columns, the last variable runs fastest
        rows, columns = (_dimensions(attributes[side], converter) for side in ("row.vars", "col.vars"))
        return _frequencies(stored.value, rows[::-1] + columns[::-1])
    if "table" in classes and "dimnames" in attributes:
        return _frequencies(stored.value, _dimensions(attributes["dimnames"], converter))
    return converter.convert(stored)


def _dimensions(stored: Any, converter: Any) -> list[tuple[str, Any]]:
    """The name, which may be blank, and the levels of each."""
    attributes = dict(_pairs(stored.attributes, converter))
    names = converter.convert(attributes["names"]) if "names" in attributes else [""] * len(stored.value)
    return [(str(name), converter.convert(levels)) for name, levels in zip(names, stored.value, strict=True)]


def _frequencies(counts: Any, dimensions: list[tuple[str, Any]]) -> pd.DataFrame:
    """As R's as.data.frame: a row for each cell, with the first dimension running fastest."""
    shape = [len(levels) for _, levels in dimensions]
    require_size(math.prod(shape), len(shape) + 1)
    names = [name or f"Var{at + 1}" for at, (name, _) in enumerate(dimensions)] + [FREQUENCY]
    require_distinct(names)
    places = np.unravel_index(np.arange(len(counts)), shape, order="F")
    factors = [
        _factor(codes + 1, {"levels": levels, "class": ["factor"]})
        for codes, (_, levels) in zip(places, dimensions, strict=True)
    ]
    table = pd.DataFrame(dict(zip(names, [*factors, pd.Series(counts)], strict=True)))
    table.attrs["is_contingency_table"] = True
    return table


def _holds_code(stored: Any) -> bool:
    """Whether it is a function or the like, or a list with one, as a fitted model is."""
    stored = stored.referenced_object or stored
    if stored.info.type.name == "VEC":
        return any(map(_holds_code, stored.value))
    return stored.info.type.name in NOT_DATA


def as_floats(values: Any) -> np.ndarray:
    """With NaN for R's NA, which is a mask on integers."""
    return np.ma.filled(np.ma.asarray(getattr(values, "values", values)).astype(float), np.nan)


def is_array(found: object) -> bool:
    """Of numbers. One with names arrives as an xarray.DataArray."""
    return not isinstance(found, pd.Series) and getattr(getattr(found, "dtype", None), "kind", "O") in "biuf"


def axis_names(array: Any, axis: int) -> list[str] | None:
    if isinstance(array, np.ndarray) or array.dims[axis] not in array.coords:
        return None
    return [str(name) for name in array[array.dims[axis]].values]


def matrix_columns(name: str, matrix: Any) -> dict[str, np.ndarray]:
    """Named as R prints them. `scale()` gives a matrix of one column, which keeps its name."""
    values = as_floats(matrix).reshape(len(matrix), -1)
    if values.shape[1] == 1:
        return {name: values[:, 0]}
    parts = (matrix.ndim == 2 and axis_names(matrix, 1)) or range(1, values.shape[1] + 1)
    names = [f"{name}.{part}" for part in parts]
    require_distinct(names)
    return dict(zip(names, values.T, strict=True))


def _factor(codes: Any, attributes: Attributes) -> pd.Categorical:
    """A level that is NA was made on purpose, with addNA(), so it stays a level."""
    levels = ["NA" if level is None else str(level) for level in attributes["levels"]]
    distinct = pd.Index(levels, dtype="str").unique()
    places = np.append(-1, distinct.get_indexer(levels))
    ordered = "ordered" in attributes["class"]
    return pd.Categorical.from_codes(places[np.nan_to_num(as_floats(codes)).astype(int)], distinct, ordered)


def _elapsed(values: Any, unit: str) -> pd.Series:
    microseconds = as_floats(values).ravel() * SECONDS[unit] * 1e6
    microseconds[~np.isfinite(microseconds)] = np.nan
    return pd.Series(microseconds.round().astype("timedelta64[us]"))


def _date(days: Any, attributes: Attributes) -> pd.Series:
    return np.datetime64(0, "us") + _elapsed(days, "days")


def _time(seconds: Any, attributes: Attributes) -> pd.Series:
    times = np.datetime64(0, "us") + _elapsed(seconds, "secs")
    zone = str(attributes.get("tzone", [""])[0])
    if zone not in ("", "UTC", "GMT"):
        with suppress(KeyError):  # a zone that Python does not know leaves the times in UTC
            return times.dt.tz_localize("UTC").dt.tz_convert(zone)
    return times


def _integer64(bits: Any, attributes: Attributes) -> pd.Series:
    """The package bit64 keeps integers in the bits of doubles, with the smallest for NA."""
    values = pd.Series(np.asarray(bits, dtype=float).view(np.int64), dtype="Int64")
    return values.mask(values == np.iinfo(np.int64).min)


def _data_frame(stored: Any, attributes: Attributes) -> pd.DataFrame:
    require_distinct([str(name) for name in attributes.get("names", [])])
    columns: list[tuple[str, Any]] = []
    left_out = []
    for name, values in dict(stored).items():
        if isinstance(values, pd.DataFrame):
            columns += [(f"{name}.{part}", column) for part, column in values.items()]
        elif is_array(values) and values.ndim > 1:
            columns += matrix_columns(str(name), values).items()
        elif is_array(values):
            columns.append((str(name), pd.Series(getattr(values, "values", values))))
        elif isinstance(values, list | dict):
            left_out.append(str(name))
        else:
            columns.append((str(name), values))
    row_names = pd.Series(np.ma.getdata(attributes["row.names"]), dtype="str")
    if not row_names.str.fullmatch("-?[0-9]+").all() and ROW_NAMES not in stored:
        columns.insert(0, (ROW_NAMES, row_names))
    require_distinct([name for name, _ in columns])
    table = pd.DataFrame(dict(columns))
    table.attrs["left_out"] = left_out
    return table


CLASSES: dict[str | bytes, Any] = {
    "data.frame": _data_frame,
    "factor": _factor,
    "Date": _date,
    "POSIXct": _time,
    "difftime": lambda values, attributes: _elapsed(values, str(attributes["units"][0])),
    "integer64": _integer64,
}
