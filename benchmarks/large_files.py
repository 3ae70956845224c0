"""Large files of each kind for the benchmarks. They are made once, and kept in the temporary folder."""

import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import rdata
import xarray as xr
from pyarrow import csv

FOLDER = Path(tempfile.gettempdir()) / "ppc-explorer-large-files"
ROWS = 200_000


def rng():
    return np.random.default_rng(1)


def measurements(rows, columns, decimals=6):
    """An outcome, a grouping, and other numbers."""
    table = pd.DataFrame(rng().normal(50, 10, (rows, columns - 1)).round(decimals)).add_prefix("x")
    return table.rename(columns={"x0": "y"}).assign(site=rng().choice(["north", "south", "east"], rows))


def digits(rows, columns):
    return pd.DataFrame(rng().integers(0, 10, (rows, columns), np.int8)).add_prefix("x")


def words(rows, columns):
    """Labels that seldom repeat, with accents."""
    labels = np.array([f"Café number {number} in the square" for number in range(rows)], object)
    return pd.DataFrame({f"x{at}": np.roll(labels, at) for at in range(columns)}).assign(y=rng().normal(size=rows))


def draws(count, rows):
    return pd.DataFrame(rng().normal(50, 10, (count, rows)).round(5), columns=[f"y_rep.{at + 1}" for at in range(rows)])


def to_csv(table, path):
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, csv.WriteOptions(quoting_style="none"))


def to_excel(table, path):
    """openpyxl would take minutes, so it writes only the header, and the rows are put in as XML."""
    book, empty = openpyxl.Workbook(), io.BytesIO()
    book.active.append(list(table))
    book.save(empty)
    row = "<row>" + "<c><v>{}</v></c>" * table.shape[1] + "</row>"
    rows = "".join(row.format(*values) for values in table.to_numpy().tolist()).encode()
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))


def to_netcdf(table, path):
    replicates = xr.Dataset({"y": (("chain", "draw", "row"), table.to_numpy()[None])})
    groups = {"posterior_predictive": replicates, "observed_data": xr.Dataset({"y": ("row", table.iloc[0].array)})}
    xr.DataTree.from_dict(groups).to_netcdf(path, engine="h5netcdf")


WRITERS = {
    ".csv": to_csv,
    ".xlsx": to_excel,
    ".parquet": pd.DataFrame.to_parquet,
    ".rds": lambda table, path: rdata.write_rds(path, table),
    ".dta": lambda table, path: table.to_stata(path, write_index=False),
    ".sav": pyreadstat.write_sav,
    ".nc": to_netcdf,
}
TABLES = {
    "numbers-99.csv": lambda: measurements(ROWS, 50),
    "numbers-50.csv": lambda: measurements(ROWS // 2, 50),
    "digits.csv": lambda: digits(ROWS, 245),
    "fewer-digits.csv": lambda: digits(ROWS, 100),
    "wide.csv": lambda: measurements(500, 2000),
    "wide-and-long.csv": lambda: measurements(5000, 2000),
    "words.csv": lambda: words(ROWS, 14),
    "numbers.xlsx": lambda: measurements(ROWS // 2, 51, 12).drop(columns="site"),
    "digits.xlsx": lambda: digits(ROWS, 50),
    "numbers.parquet": lambda: measurements(ROWS, 29),
    "numbers.rds": lambda: measurements(ROWS, 36).drop(columns="site"),
    "words.rds": lambda: words(ROWS, 2).astype({"x0": object, "x1": object}),
    "numbers.dta": lambda: measurements(ROWS, 31),
    "numbers.sav": lambda: measurements(ROWS, 31),
    "draws-99.csv": lambda: draws(1000, 11_000),
    "draws-50.csv": lambda: draws(4000, 1400),
    "draws-wide.csv": lambda: draws(50, ROWS),
    "draws.nc": lambda: draws(1000, 6250),
}


def large_file(name):
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        unfinished = path.with_stem("unfinished")
        WRITERS[path.suffix](TABLES[name](), unfinished)
        unfinished.rename(path)
    return path
