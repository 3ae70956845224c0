import copy
import gzip
import io
import pickle
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.examples.own import outcome_columns
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.formulas.parts import FormulaParts
from ppc_core.models.suiting import suggested_family
from ppc_core.readers import files, r_data
from ppc_core.readers.files import File
from ppc_core.scenarios.sources import TableFile

PLAIN = "town,FEV (L),n\nKöln,1.25,3\nNîmes,-0.5,1200\nOslo,2,7\n"
WANTED = {"town": ["Köln", "Nîmes", "Oslo"], "FEV (L)": [1.25, -0.5, 2], "n": [3, 1200, 7]}
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
SAVED = {
    "semicolons": EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "thousands": EUROPEAN.replace("1200", "1.200"),
    "quoted thousands": PLAIN.replace("1200", '"1,200"'),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", " | "),
    "old Mac": PLAIN.replace("\n", "\r"),
    "titles": "Lungs, by town\nExported,2026\n,,\n" + PLAIN,
    "empty rows and columns": "".join(f",{line},\n,,,,\n" for line in PLAIN.splitlines()),
    "totals and a note": PLAIN + "Total,2.75,1210\n\nSource: simulated\n",
    "R row names": '"",' + "".join(f'"{at}",' * bool(at) + line + "\n" for at, line in enumerate(PLAIN.splitlines())),
    "R write.table": '"town" "FEV (L)" "n"\n"1" "Köln" 1.25 3\n"2" "Nîmes" -0.5 1200\n"3" "Oslo" 2 7\n',
    "real minus": PLAIN.replace("-", "−"),
}


def read(text, **options):
    return ppc.read_table(File("table.csv", text.encode() if isinstance(text, str) else text), **options)


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms_read_like_the_plain_one(form):
    assert read(SAVED[form]).to_dict("list") == WANTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert read(PLAIN.encode(encoding)).to_dict("list") == WANTED


@pytest.mark.parametrize("text", ["v\n1,5\n2,25\n", "My values\n\nv\n1.5\n2.25\n", 'v\n"1,5"\n"2,25"'])
def test_one_column(text):
    assert read(text).to_dict("list") == {"v": [1.5, 2.25]}


def test_missing_marks_and_letter_case():
    table = read("x,smoke,gene\n1,Yes,AA\nNA,yes,Aa\n.,No,aa\n#N/A,Yes,n/a\n5,None,AA\n")
    assert table["x"].isna().tolist() == [False, True, True, True, False]
    assert table["smoke"].tolist() == ["Yes", "Yes", "No", "Yes", "None"]
    assert table["gene"].nunique() == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\n1.234;x\n5.678;y\n", "decimal mark or a thousands"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "Line 3 has more fields"),
        ("a,b\nleft,right\n1,2\n3,4\n", "Lines 1 and 2"),
        ("1,2.5\n3,4.5\n", "Add a header"),
        ("a,a\n1,2\n", "Two columns are called a"),
        ("a,b\n", "no rows"),
        ('a,b\n"1,2\n3,4\n', "quotation mark"),
        (" \n", "empty"),
        ("a\n" + "1\n" * 300_000, "200,000"),
    ],
    ids=lambda value: value[:20],
)
def test_ambiguous_or_broken_files_name_the_cause(text, cause):
    with pytest.raises(ppc.InputError, match=cause):
        read(text)


def test_the_decimal_mark_and_types_can_be_corrected():
    assert read("a;b\n1.234;x\n5.678;y\n", decimal=",")["a"].tolist() == [1234, 5678]
    table = read("dose,site\n1,1\n2,1\n<5,2\n4,2\n8,2\n")
    assert "“<5” in line 4" in table.attrs["notes"][0]
    table = read("dose,site\n1,1.1\n2,1.10\n<5,NA\n", types={"dose": "numbers", "site": "labels"})
    assert (table["dose"].sum(), table["site"].tolist()) == (3, ["1.1", "1.10", "NA"])


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        ("id,y\n007,1\n7,2\n", ["007", "7"]),
        ("id,y\n123456789012345671,1\n123456789012345672,2\n", ["123456789012345671", "123456789012345672"]),
        ("dose,y\n10,1\nnone,2\n20,3\n", ["10", "none", "20"]),
        ("id,y\n1,2\n2,4\n3,9\nMean,5\nSD,3.6\n", [1, 2, 3]),
        ("id,y\na,2\nb,4\nc,9\n\n,15\n", ["a", "b", "c"]),
        ("id,y\na,2\nb,4\nc,9\nAverage,5\n", ["a", "b", "c"]),
        ("rating,y\nPoor,2\nGood,4\nGreat,9\nAverage,3\n", ["Poor", "Good", "Great", "Average"]),
        ("id,group,y\nA,ctl,pending\nB,ctl,4\nC,t,5\nD,t,5\n", ["A", "B", "C", "D"]),
        ("country,2019,2020\nPeru,1,2\nChad,3,4\n", ["Peru", "Chad"]),
        ("town,y\nLe\xa0Mans,１\nLe Mans.,2\nLe Mans,3\n", ["Le Mans"] * 3),
    ],
)
def test_rows_and_labels_are_neither_lost_nor_merged(text, first_column):
    assert read(text).iloc[:, 0].tolist() == first_column


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return File("book.xlsx", stream.getvalue())


def test_workbooks():
    book = workbook(
        Cover=[["About"]],
        Data=[["Title"], [], list(WANTED), *zip(*WANTED.values(), strict=True)],
        Other=[["a"], [1.234]],
    )
    assert ppc.read_table(book).to_dict("list") == WANTED
    assert ppc.read_table(book, sheet="Other")["a"].tolist() == [1.234]
    with pytest.raises(ppc.InputError, match="XFD900"):
        ppc.read_table(workbook(Data=[["a"], *[[1]] * 898, {"XFD": 1}]))


def test_a_hidden_sheet_is_read_only_by_name():
    book = openpyxl.load_workbook(io.BytesIO(workbook(Old=[["y"], [1], [2]], New=[[], ["y"], [7], [8]]).content))
    book["Old"].sheet_state, book.active = "hidden", 1
    book.save(stream := io.BytesIO())
    file = File("book.xlsx", stream.getvalue())
    table = ppc.read_table(file)
    rows = table.attrs["rows"]
    assert (table["y"].tolist(), rows.numbers.tolist(), rows.unit, rows.sheet) == ([7, 8], [3, 4], "row", "New")
    assert ppc.read_table(file, "Old")["y"].tolist() == [1, 2]


def test_cells_of_a_sheet_keep_their_kinds():
    days = [date(2026, 1, 2), datetime(2026, 3, 4, 8, 30)]
    waits = [timedelta(hours=26), timedelta(seconds=90)]
    table = ppc.read_table(workbook(Data=[["day", "wait", "y"], *zip(days, waits, [1, 2], strict=True)]))
    assert (table["day"].tolist(), table["wait"].tolist()) == (list(map(pd.Timestamp, days)), waits)
    typed = workbook(Data=[["n"], ["2.500"], [7]])
    with pytest.raises(ppc.InputError, match=r"row 2, “2\.500” could have"):
        ppc.read_table(typed)
    assert ppc.read_table(typed, decimal=",")["n"].tolist() == [2500, 7]


def test_rows_keep_their_line_numbers():
    table = read('Title\n\nnote,y\n"two\nlines",1\nNA,NA\n,\n# checked\nnote,y\nend,3\n')
    assert table.index.equals(pd.RangeIndex(3))
    assert table["y"].isna().tolist() == [False, True, False]
    assert (table.attrs["rows"].numbers.tolist(), table.attrs["rows"].unit) == ([4, 6, 10], "line")


def test_line_numbers_survive_what_pandas_does_to_attrs():
    table = read(PLAIN)
    rows = table.attrs["rows"]
    assert copy.deepcopy(rows) is pd.concat([table[:1], table[2:]]).attrs["rows"] is rows
    assert "rows" not in pd.concat([table, read(PLAIN)]).attrs
    assert pickle.loads(pickle.dumps(table)).attrs["rows"].numbers.tolist() == [2, 3, 4]
    assert ppc.read_table(File("saved.parquet", table.to_parquet())).to_dict("list") == WANTED


def test_r_files(tmp_path):
    frame = pd.DataFrame({"g": pd.Categorical(["b", "a"], ["b", "a"]), "x": [1.5, 2.5]})
    rdata.write_rds(tmp_path / "one.rds", frame)
    rdata.write_rda(tmp_path / "two.RData", {"number": 3, "frame": frame})
    for name in ("one.rds", "two.RData"):
        assert ppc.read_table(tmp_path / name).to_dict("list") == frame.to_dict("list")
    assert ppc.read_table(tmp_path / "one.rds", types={"x": "labels"})["x"].tolist() == ["1.5", "2.5"]


def test_limits_and_damage_are_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 5000)
    monkeypatch.setattr(r_data, "MAX_R_BYTES", 5000)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 20_000)
    cases = {
        "unpacks": [File("a.rds", gzip.compress(bytes(10**6))), workbook(Data=[["a"], *[[1]] * 500])],
        "larger than": [File("a.csv", b"1" * 30_000)],
        "cannot be read": [File("a.xlsx", b"text"), File("a.rda", b"text")],
        "Cannot open": ["no-such-file.csv"],
    }
    for cause, sources in cases.items():
        for source in sources:
            with pytest.raises(ppc.InputError, match=cause):
                ppc.read_table(source)


CELLS = st.sampled_from(
    ["", " ", "a", "b", "Total", "1", "2.5", "1,234", "NA", '"', "-", "1e999", "TRUE", "٣", "5%", "é"]
)
GRIDS = st.builds(
    lambda rows, mark: "\n".join(map(mark.join, rows)),
    st.lists(st.lists(CELLS, max_size=4), max_size=6),
    st.sampled_from(",;\t "),
)


@given(GRIDS | st.binary(max_size=60))
def test_any_file_gives_a_table_or_an_input_error(content):
    try:
        table = read(content)
    except ppc.InputError as error:
        assert str(error)
    else:
        assert len(table)
        assert table.columns.is_unique


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=8), st.sampled_from([(",", "."), (";", ","), ("\t", ",")]))
def test_numbers_survive_a_round_trip(values, marks):
    table = pd.DataFrame({"a": values, "b": 0.25})
    assert read(table.to_csv(index=False, sep=marks[0], decimal=marks[1]))["a"].tolist() == values


def test_odd_column_names_work_from_menus_to_statistics():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"FEV (L)": rng.normal(size=30), "y": rng.normal(size=30), "it's": ["a`b", "c'd"] * 15})
    formula = FormulaParts.of("y ~ 1").with_outcome("FEV (L)").with_predictors(["y", "it's"])
    replicates = ppc.fit(ppc.Regression(str(formula), table)).replicate()
    found = {each.statistic.key: each.observed for each in ppc.check_all(replicates)}
    assert found["correlation"] == pytest.approx(table["FEV (L)"].corr(table["y"]))
    assert found["mean_difference"] == pytest.approx(table.groupby("it's")["FEV (L)"].mean().diff().iloc[1])


@pytest.mark.parametrize(
    ("values", "family"),
    [
        ([0, 1, 1], "bernoulli"),
        (["no", "yes"], "bernoulli"),
        ([0.0, 4.0], "poisson"),
        ([170, 182], "normal"),
        ([0.5, 2], "normal"),
    ],
)
def test_suggested_family(values, family):
    assert suggested_family(Formula.parse("y ~ 1"), pd.DataFrame({"y": values})) == family


def test_a_logical_column_with_a_missing_value_keeps_both_slopes():
    rng = np.random.default_rng(0)
    treated, x = np.arange(40) % 2 == 0, rng.normal(size=40)
    frame = pd.DataFrame({"treated": pd.array(treated), "x": x, "y": rng.normal(np.where(treated, 1, 3) * x, 0.1)})
    frame.loc[4, "treated"] = None
    file = File("trial.csv", frame.to_csv(index=False).encode())
    table = TableFile(file).dataset().table
    assert table["treated"].equals(frame["treated"])
    with pytest.warns(UserWarning, match="1 of 40 rows"):
        posterior = ppc.fit(ppc.Regression("y ~ treated / x", table), seed=1).posterior
    assert [round(draws.mean()) for name, draws in posterior.items() if name.endswith(":x")] == [3, 1]
    assert "treated" in outcome_columns(table)
    assert suggested_family(Formula.parse("treated ~ 1"), table) == "bernoulli"
    swapped = TableFile(file, swapped=("treated",)).table()["treated"]
    assert (list(swapped.cat.categories), swapped.isna().sum()) == (["False", "True"], 1)


def merged(rows, *ranges):
    book, stream = openpyxl.load_workbook(io.BytesIO(workbook(Data=rows).content)), io.BytesIO()
    for cells in ranges:
        book.active.merge_cells(cells)
    book.save(stream)
    return ppc.read_table(File("book.xlsx", stream.getvalue()))


def test_a_merged_cell_holds_for_its_range():
    rows = [["Trial"], ["group", "x", "y"], ["a", 1, 2], [None, 3, 4], ["b", 5, "ND"], [None, 6, 7], [], [8, None, 9]]
    table = merged(rows, "A1:C1", "A3:A4", "A5:A7", "A8:B8", "F20:G21")
    assert (table["group"].tolist(), table["x"].tolist()) == (["a", "a", "b", "b", "8"], [1, 3, 5, 6, 8])
    assert any("merged" in note for note in table.attrs["notes"])
    with_units = merged([["id", "y"], [None, "kg"], ["a", 1], ["b", 2]], "A1:A2")
    assert with_units.to_dict("list") == {"id": ["a", "b"], "y": [1, 2]}
