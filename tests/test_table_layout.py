"""Where a table begins and ends in its file. In the cases below, | ends a line."""

import statistics

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.readers.files import File
from ppc_core.scenarios.sources import TableFile
from tests.test_tables import read, workbook


def read_lines(text, **options):
    return read(text.replace("|", "\n"), **options)


@pytest.mark.parametrize(
    ("text", "names", "last_column"),
    [
        ("pump,ppm|a,<1|b,<1|c,2|d,3|e,4", "pump ppm", ["<1", "<1", "2", "3", "4"]),
        ("pump,pb,zn|north,ND,ND|east,1,2|west,3,4", "pump pb zn", ["ND", "2", "4"]),
        ("pump ppm|north BDL|east 1|west 3", "pump ppm", ["BDL", "1", "3"]),
        ("id,y|m1,escaped|m2,3|m3,4", "id y", ["escaped", "3", "4"]),
        ("town,zip|Leeds,LS1|Oslo,150|Graz,8010", "town zip", ["LS1", "150", "8010"]),
        ("year rate people|1990 2.5 1,250|1991 2.7 13,000", "year rate people", [1250, 13000]),
        ("Births, by year|year rate people|1990 2.5 1,250|1991 2.7 13,000", "year rate people", [1250, 13000]),
        ("plant growth|dose y|1 2|3 4", "dose y", [2, 4]),
        ("# by dose|# a b|x n y|1 40 12|2 40 19", "x n y", [12, 19]),
        ("# x y|1 2|3 4", "x y", [2, 4]),
        ("# from Smith, page 3|x,y|1,2|3,4", "x y", [2, 4]),
        ("#,y|1,2|3,4", "# y", [2, 4]),
        ("Trial, 2026|x,y|1,2|3,4", "x y", [2, 4]),
        ("Exported,2026-01-01|Rows,2|By,me||x,y|1,2|3,4", "x y", [2, 4]),
        ("Author:,Smith|x,y|1,2|3,4", "x y", [2, 4]),
        ("x\ty z|1\t12 3|2 19\t4", "x y z", [3, 4]),
        ("room\ty|Room 1\t5|Room 2\t6", "room y", [5, 6]),
        ("town,2001,2011|A,1950,2300|B,820,1999", "town 2001 2011", [2300, 1999]),
        ("2001,2011|1,2|3,4", "2001 2011", [2, 4]),
        ('"2001" "2011"|"Peru" 1 2|"Chad" 3 4', "row 2001 2011", [2, 4]),
        ('"x","y"|"1",5,12|"2",10,19', "x y", [12, 19]),
        ("x;y|1;5;1,5|2;10;2,5", "x y", [1.5, 2.5]),
        ('"y"|"1" 5|"2" 10', "y", [5, 10]),
        ('"g" "h"|"ash" "x" "u"|"elm" "y" "v"', "row g h", ["u", "v"]),
        ("A poll of students|sex answer|f yes|m no", "sex answer", ["yes", "no"]),
        ("answer|not sure|yes|not sure", "answer", ["not sure", "yes", "not sure"]),
        ("1.5|2.5|3", "y", [1.5, 2.5, 3]),
        ("1.5, 2.5, 3", "y", [1.5, 2.5, 3]),
    ],
)
def test_the_header_is_found(text, names, last_column):
    table = read_lines(text)
    assert (list(table), table.iloc[:, -1].tolist()) == (names.split(), last_column)


@pytest.mark.parametrize(
    ("closing", "is_data"),
    [
        ("Total,21,4.5", False),
        ("Total,21,0.77", False),  # with a rate that is neither sum nor mean
        ("Mean,7,1.5|SD,3.61,0.5|N,3,3|Min,3,1|Max,10,2|Median,8,1.5", False),
        ("Mean (SD),7.0 (3.6),1.5 (0.5)", False),
        ("Yhteensä,21,4.5", False),
        ("Keskiarvo,7.0,1.50", False),
        (",21,4.5", False),
        ("|Source: a lab book, page 3", False),
        ("Total,9,1.2", True),
        ("Total,7,1.5", True),  # a total operation, of average size
        ("SD,3,1.4", True),
        ("N,4,3", True),
        ("Max,9,2", True),
        ("Average,8,1.5", True),
        ("Tulsa,10,2", True),  # equal to the maxima, but nothing says that it is one
        ("Tulsa,7,1.5", True),
        ("Tulsa,21,2", True),
        ("Tulsa,,", True),
        ("Salt Lake City,,", True),
        ("n = 3,,", False),
        ("Total,21,4.5|Counted by the town clerks,,", False),
        (",7.0,1.50|,3,3|,10,2", False),
        ("NA,NA,NA", True),
    ],
)
def test_a_closing_row_is_left_out_only_if_it_sums_up_the_others(closing, is_data):
    table = read_lines(f"town,n,rate|Reno,3,1.0|Waco,8,1.5|Erie,10,2.0|{closing}")
    assert len(table) == (4 if is_data else 3)
    assert any(note.startswith("Skipped below") for note in table.attrs["notes"]) != is_data


def test_serial_numbers_do_not_make_a_total():
    assert len(read_lines("id,operation,age|1,Partial,30|2,Radical,44|3,Total,51")) == 3


def test_a_row_of_bare_numbers_needs_several_sums():
    assert len(read_lines("x,y|1,3|2,1|3,4|4,1|5,5|15,14")) == 5
    assert len(read_lines("x,y|1,3|2,1|3,4|4,1|5,5|15,13")) == 6
    assert len(read_lines("y|1|1|2|4|8|16")) == 6


VALUES = st.lists(st.integers(1, 999).map(lambda value: value / 10), min_size=3, max_size=12)
SUMMARIES = {"Sum": sum, "Mean": statistics.mean, "SD": statistics.stdev, "n": len, "Minimum": min, "Max": max}
MARKS = st.sampled_from([(",", "."), (";", ","), ("\t", "."), (" ", ".")])


@given(VALUES, st.lists(st.sampled_from(list(SUMMARIES)), unique=True), MARKS, st.sampled_from(["", "My data\n"]))
def test_titles_and_true_summaries_leave_just_the_data(values, closing, marks, title):
    names = [f"p{at}" for at in range(len(values))]
    figures = [round(SUMMARIES[name](values), 2) for name in closing]
    text = pd.DataFrame({"id": names + closing, "y": values + figures}).to_csv(
        index=False, sep=marks[0], decimal=marks[1]
    )
    assert read(title + text).to_dict("list") == {"id": names, "y": values}


@given(VALUES, st.sampled_from(list(SUMMARIES)), MARKS)
def test_a_label_alone_never_drops_a_row(values, label, marks):
    other = round(max(sum(values), len(values)) + 5.5, 1)  # more than any summary
    table = pd.DataFrame({"id": [*(f"p{at}" for at in range(len(values))), label], "y": [*values, other]})
    assert read(table.to_csv(index=False, sep=marks[0], decimal=marks[1]))["y"].tolist() == [*values, other]


@pytest.mark.parametrize(
    ("text", "cause", "options", "wanted"),
    [
        ("id,y|Al,ill|Bo,3|Cy,4", "Lines 1 and 2", {"header": 1}, {"id": ["Al", "Bo", "Cy"], "y": ["ill", "3", "4"]}),
        ("body,body|cm,kg|1,2|3,4", "Lines 1 and 2", {"header": 2}, {"cm": [1, 3], "kg": [2, 4]}),
        ("Yearly cases|2001 2002|1 2", "Lines 1 and 2", {"header": 2}, {"2001": [1], "2002": [2]}),
        ("1,2.5|3,4.5", "holds numbers", {"header": 0}, {"column 1": [1, 3], "column 2": [2.5, 4.5]}),
        ("g,y|a,2|b,4|Mean,3|CV,0.47", "Line 4 .* line 5", {"last_row": 3}, {"g": ["a", "b"], "y": [2, 4]}),
        ("x y|1 2|3|5 6", "Line 3 has 1 fields", {"last_row": 2}, {"x": [1], "y": [2]}),
        ("1,5|2,25", "holds numbers", {"separator": ""}, {"y": [1.5, 2.25]}),
        ("x,y|1,2,5|2,3,5", "Line 2 has more", {"header": 2}, {"1": [2], "2": [3], "5": [5]}),
    ],
)
def test_doubt_is_refused_and_an_option_settles_it(text, cause, options, wanted):
    with pytest.raises(ppc.InputError, match=cause):
        read_lines(text)
    assert read_lines(text, **options).to_dict("list") == wanted


def test_options_overrule_the_rules():
    assert read_lines("g,y|a,2|b,4|Total,6", last_row=4)["y"].tolist() == [2, 4, 6]
    assert read_lines("x:y|1:2", separator=":").to_dict("list") == {"x": [1], "y": [2]}
    table = ppc.read_table(workbook(Two=[["a"], [1], [], ["b"], [2], [3], [4]]), header=4, last_row=6)
    assert (table.to_dict("list"), table.attrs["rows"].numbers.tolist()) == ({"b": [2, 3]}, [5, 6])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header": 2}, "Line 2 is empty"),
        ({"header": 50}, "nothing in or below line 50"),
        ({"header": -1}, "counted from 1"),
        ({"header": 3, "last_row": 3}, "after the header"),
        ({"last_row": "4"}, "counted from 1"),
        ({"separator": "::"}, "one character"),
        ({"day_first": "yes"}, "True or False"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ppc.InputError, match=cause):
        read_lines("x,y||1,2|3,4", **options)


def test_the_page_shows_and_exports_what_was_chosen(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.txt").write_text("Title\nday\ty\n01/02/2026\t2\n02/02/2026\t4\nlater\t9\n")
    source = TableFile(File.open("t.txt"), header=2, last_row=4, separator="\t", day_first=True)
    assert source.outer_rows()["read as"].tolist() == ["skipped", "header", "data", "data", "skipped"]
    exec(source.code, script := {"ppc": ppc})
    assert script["data"].to_dict("list") == {"day": list(pd.date_range("2026-02-01", periods=2)), "y": [2, 4]}
    longer = File("t.txt", b"day,y\n01/02/2026,1\n02/02/2026,2\n03/02/2026,5\n04/02/2026,4\n")
    assert source.with_file(longer).table()["day"].dt.day.tolist() == [1, 2, 3, 4]


PATIENTS = "age,wt|30,60.1|41,70.3|35,81.2|22,55.4|50,66.0"
WEIGHTS = "60.1|70.3|81.2|55.4|66.0"


@pytest.mark.parametrize(
    "text",
    [
        f"{PATIENTS}||35.6,66.6|10.6,9.9",
        f"{PATIENTS}||5,5|22,55.4|50,81.2",
        f"{PATIENTS}|35.6,66.60|10.64,9.94|5,5",
        f"{PATIENTS}||178,",
        f"wt|{WEIGHTS}||333.0",
        f"wt|{WEIGHTS}|66.60",
        f"{WEIGHTS}||333.0",
    ],
)
def test_summaries_without_labels_are_left_out(text):
    assert read_lines(text).iloc[:, -1].tolist() == [60.1, 70.3, 81.2, 55.4, 66]


@pytest.mark.parametrize(
    ("text", "rows", "is_noted"),
    [
        (f"{PATIENTS}||50,81.2", 6, True),
        ("y|0|1|1|0|1||1|0", 7, True),
        (f"{PATIENTS}||36,70.1", 6, False),
        (f"{PATIENTS}|36,66.6", 6, False),
        ("y|3|5|4|9|7|0||28", 6, False),
    ],
)
def test_a_match_that_could_be_chance_stays(text, rows, is_noted):
    table = read_lines(text)
    assert (len(table), any(note.startswith("Kept") for note in table.attrs["notes"])) == (rows, is_noted)


@pytest.mark.parametrize("units", [",years,kg", "(code),(moons),[stone]", ",,mg/dl", "-,%,°C"])
@pytest.mark.parametrize("header", [None, 1])
def test_a_row_of_units_is_skipped(units, header):
    table = read_lines(f"id,age,wt|{units}|P1,43,65.2|P2,45,75.2", header=header)
    assert table.to_dict("list") == {"id": ["P1", "P2"], "age": [43, 45], "wt": [65.2, 75.2]}
    assert table.attrs["notes"][0].startswith("Skipped as units: line 2")


def test_unknown_units_are_refused_with_the_way_out():
    with pytest.raises(ppc.InputError, match="in brackets"):
        read_lines("id,age,wt|,moons,stone|P1,43,65.2|P2,45,75.2")


def test_a_side_note_is_a_column_without_a_name():
    table = read_lines("id,y,,|P1,4,,checked|P2,5,,|P3,7,,")
    assert (list(table), table["y"].tolist()) == (["id", "y", "column 3"], [4, 5, 7])
    assert "no name for column 3" in table.attrs["notes"][0]
    with pytest.raises(ppc.InputError, match="Line 3 has more fields"):
        read_lines("id,y,|P1,4,|Smith, J,5,|P3,7,")


@pytest.mark.parametrize("size", [3, 30])
@pytest.mark.parametrize(
    ("closing", "last"),
    [
        ("{group} Total,,{total}", "|Grand Total,,{total}"),
        ("{group},Subtotal,{total}", ""),
        (",Mean,{mean}|,N,{size}", "||Source: a lab book"),
    ],
)
def test_subtotals_are_left_out_and_later_groups_stay(size, closing, last):
    groups = {group: [at * step + 1 for at in range(size)] for group, step in {"A": 2, "B": 3, "C": 7}.items()}
    lines = ["group,id,y"]
    for group, values in groups.items():
        lines += [f"{group},p{at},{value}" for at, value in enumerate(values)]
        lines.append(closing.format(group=group, total=sum(values), mean=statistics.mean(values), size=size))
    every = [value for values in groups.values() for value in values]
    table = read_lines("|".join(lines) + last.format(total=sum(every)))
    assert table["y"].tolist() == every
    assert table.attrs["notes"][0].startswith("Skipped as subtotals")


def test_a_lone_subtotal_is_named_with_a_way_out_that_keeps_later_groups():
    with pytest.raises(ppc.InputError, match=r"Line 5 .* delete the subtotals"):
        read_lines("g,y|A,1|A,2|A,4|A Total,7|B,3|B,5")
    far_from_the_end = read_lines("g,y|A,1|A,2|A,4|A Total,7" + "|B,3" * 30)
    assert far_from_the_end.attrs["notes"][0].startswith("Kept line 5 as data")
