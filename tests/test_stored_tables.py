"""R, Stata, SPSS and Parquet. R wrote its files by tests/files/make.R."""

import io
import os
import shutil
import subprocess
from datetime import date
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ppc_core as ppc
from ppc_core.readers.files import File

FILES = Path(__file__).parent / "files"
Y = [3, 1, 4, 1.5, 5, 9]
DAYS = pd.date_range("2026-03-01", periods=3)


def test_every_kind_of_r_column():
    table = ppc.read_table(FILES / "kinds.rds")
    assert table["y"].tolist() == Y
    assert np.array_equal(table["count"], [1, np.nan, 3, 4, 5, 6], equal_nan=True)
    assert table["flag"].equals(pd.Series([True, False, None, True, True, False], dtype="boolean"))
    assert table["town"].fillna("?").tolist()[:3] == ["Köln", "?", "Oslo"]
    assert table["grade"].dtype == pd.CategoricalDtype(["low", "mid", "high"], ordered=True)
    assert table["grade"].cat.codes.tolist() == [0, 2, 1, 0, -1, 2]
    assert (list(table["site"].cat.categories), table["site"][2]) == (["b", "a", "NA"], "NA")
    assert table["day"].tolist() == [*pd.date_range("2026-03-01", periods=5), pd.NaT]
    assert table["time"][1] == pd.Timestamp("2026-03-01 09:30", tz="America/New_York")
    assert table["wait"][3] == pd.Timedelta(days=1)
    assert np.allclose(table["z"], (Y - np.mean(Y)) / np.std(Y, ddof=1))
    assert table["pair.lost"].tolist() == [6, 5, 4, 3, 2, 1]
    assert "column parts" in table.attrs["notes"][0]
    assert table.attrs["rows"].numbers.tolist() == [1, 2, 3, 4, 5, 6]


def test_r_workspaces_and_vectors():
    table = ppc.read_table(FILES / "with_function.RData")
    assert (table["y"].tolist(), table["row"][0]) == (Y, "ash")
    assert ppc.read_table(FILES / "observed.rds")["y"].tolist() == Y
    with pytest.raises(ppc.InputError, match=r"fitted model.*saveRDS"):
        ppc.read_table(FILES / "with_model.RData")


def test_stata_as_pandas_writes_it():
    pain = pd.Categorical(["severe", "mild", None], ["severe", "mild"])
    frame = pd.DataFrame({"y": [1.5, np.nan, 3], "town": ["Köln", "", "Oslo"], "pain": pain, "day": DAYS})
    frame.to_stata(stream := io.BytesIO(), write_index=False, convert_dates={"day": "td"}, version=118)
    table = ppc.read_table(File("study.dta", stream.getvalue()))
    assert table.isna().sum().tolist() == [1, 1, 1, 0]
    assert (table["town"][0], list(table["pain"].cat.categories)) == ("Köln", ["severe", "mild"])
    assert table["day"].tolist() == list(DAYS)


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"pain": [2, 1, 9], "age": [30, 99, 41], "day": DAYS.date})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "study.sav",
        variable_value_labels={"pain": {1: "mild", 2: "bad", 9: "no answer"}, "age": {99: "99 or more"}},
        variable_measure={"pain": "ordinal"},
        missing_ranges={"pain": [9]},
    )
    table = ppc.read_table(path)
    assert table["pain"].dtype == pd.CategoricalDtype(["mild", "bad"], ordered=True)
    assert table["pain"].cat.codes.tolist() == [1, 0, -1]
    assert (table["age"].tolist(), table["day"].tolist()) == ([30, 99, 41], list(DAYS))
    assert ppc.read_table(path, types={"pain": "numbers"})["pain"].tolist()[:2] == [2, 1]


def test_a_long_stata_file_is_refused_rather_than_cut_short():
    pd.DataFrame({"y": np.zeros(200_001, np.int8)}).to_stata(stream := io.BytesIO(), write_index=False)
    with pytest.raises(ppc.InputError, match="200,000 rows"):
        ppc.read_table(File("long.dta", stream.getvalue()))


def test_an_spss_file_that_crashes_its_library_is_refused(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"y": [1.5, 2], "town": ["a", "b"]}), path := tmp_path / "study.sav")
    content = bytearray(path.read_bytes())
    content[180] = 127  # the width of the first variable, which follows the header's 176 bytes and a record type
    with pytest.raises(ppc.InputError, match="cannot be read as an SPSS file"):
        ppc.read_table(File("study.sav", bytes(content)))


def test_parquet():
    frame = pd.DataFrame(
        {
            "price": [Decimal("1.50"), None],
            "n": pd.array([1, None], "Int64"),
            "day": [date(2026, 3, 1), date(2026, 3, 2)],
            "size": pd.Categorical(["small", "big"], ["small", "big"], ordered=True),
            "parts": [[1], [2, 3]],
        },
        pd.Index(["a", "b"], name="id"),
    )
    table = ppc.read_table(File("study.parquet", frame.to_parquet()))
    assert list(table) == ["id", "price", "n", "day", "size"]
    assert table.iloc[0].tolist() == ["a", 1.5, 1, DAYS[0], "small"]
    assert table["size"].dtype == frame["size"].dtype
    with pytest.raises(ppc.InputError, match="200,000"):
        ppc.read_table(File("long.parquet", pd.DataFrame({"y": np.zeros(200_001)}).to_parquet()))


@pytest.mark.parametrize(
    ("extension", "cause"), [("dta", "Stata"), ("sav", "SPSS"), ("parquet", "Parquet"), ("rds", "saveRDS")]
)
def test_damaged_files_are_refused(extension, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.read_table(File(f"study.{extension}", b"x,y\n1,2\n"))


def run_r(code, folder):
    if not shutil.which("Rscript") and not os.environ.get("CI"):
        pytest.skip("needs R")
    subprocess.run(["Rscript", "-e", code], cwd=folder, check=True)


@pytest.mark.parametrize(
    "made",
    [
        "Titanic",
        "table(warpbreaks$wool, warpbreaks$tension)",
        "table(mtcars$cyl)",
        "xtabs(breaks ~ tension + wool, warpbreaks)",
        "prop.table(table(a = c(1, 1, NA), c(2, 3, 3), useNA = 'ifany'))",
        "ftable(UCBAdmissions)",
    ],
)
def test_contingency_tables_are_read_as_r_lays_them_out(made, tmp_path):
    run_r(f"x <- {made}; saveRDS(x, 'x.rds'); write.csv(as.data.frame(x), 'x.csv', row.names = FALSE)", tmp_path)
    wanted = pd.read_csv(tmp_path / "x.csv", dtype=str, keep_default_na=False)
    table = ppc.read_table(tmp_path / "x.rds")
    assert set(table) == set(wanted)
    factors = list(wanted)[:-1]
    cells = [{tuple(row[factors]): float(row["Freq"]) for _, row in frame.iterrows()} for frame in (table, wanted)]
    assert cells[0] == pytest.approx(cells[1])


def test_r_arrays_keep_their_labels_or_are_refused(tmp_path):
    run_r("saveRDS(VADeaths, 'm.rds'); saveRDS(iris3, 'a.rds'); save(Titanic, cars, file = 'w.RData')", tmp_path)
    assert ppc.read_table(tmp_path / "m.rds")["row"][0] == "50-54"
    assert list(ppc.read_table(tmp_path / "w.RData")) == ["speed", "dist"]
    with pytest.raises(ppc.InputError, match="more than two dimensions"):
        ppc.read_table(tmp_path / "a.rds")
