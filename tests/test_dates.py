from datetime import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from tests.test_tables import read

DAYS = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y"]
TIMES = ["", " %H:%M", "T%H:%M:%S", " %I:%M %p"]
MOMENTS = st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), max_size=5)


def column(*cells, **options):
    return read(pd.DataFrame({"day": cells, "y": 1}).to_csv(index=False), **options)["day"]


@given(MOMENTS, st.sampled_from(DAYS), st.sampled_from(TIMES))
def test_dates_read_as_python_reads_them(moments, day, time):
    texts = [moment.strftime(day + time) for moment in [*moments, datetime(2026, 3, 14, 12, 5)]]
    assert column(*texts).tolist() == [datetime.strptime(text, day + time) for text in texts]


def test_an_ambiguous_order_is_asked_for():
    with pytest.raises(ppc.InputError, match="line 3, “01/02/2026” could have the day or the month first"):
        column("05/05/2026", "01/02/2026")
    assert column("01/02/2026", "NA", day_first=True).tolist() == [datetime(2026, 2, 1), pd.NaT]
    assert column("01/02/2026", day_first=False).tolist() == [datetime(2026, 1, 2)]
    assert column("01/02/2026", types={"day": "labels"}).tolist() == ["01/02/2026"]
    assert read("start,end\n01/02/2026,13/02/2026\n")["start"].tolist() == [datetime(2026, 2, 1)]


def test_zones_months_and_durations():
    zoned = column("2026-03-01T10:00:00Z", "2026-03-01T12:00:00+01:00")
    assert zoned.diff().iloc[1] == pd.Timedelta(hours=1)
    assert column("2010-11", "2010-12").dt.month.tolist() == [11, 12]
    assert column("1:30:00", "25:00:00").dt.total_seconds().tolist() == [5400, 90_000]


@pytest.mark.parametrize(
    "cells", [("2010-11", "2011-12"), ("1.2.10", "1.3.10"), ("1:10", "1:20"), ("May", "June"), ("1/1280", "1/2560")]
)
def test_labels_that_resemble_dates_stay_labels(cells):
    assert tuple(column(*cells)) == cells


def test_an_impossible_date_is_named_and_can_be_made_missing():
    text = "day,y\n2026-02-27,1\n2026-02-30,2\n2026-03-01,3\n"
    assert "“2026-02-30” in line 3" in read(text).attrs["notes"][0]
    assert read(text, types={"day": "numbers"})["day"].isna().tolist() == [False, True, False]


def test_a_slope_on_dates_is_per_day():
    days = pd.date_range("2026-01-01", periods=40, freq="7D")
    text = pd.DataFrame({"day": days.strftime("%d.%m.%Y"), "y": [14 * at + at % 2 for at in range(40)]})
    fit = ppc.fit(ppc.Regression("y ~ day", read(text.to_csv(index=False))), draws=1000)
    assert fit.posterior["day"].mean() == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize(
    "form", ["%b-%y", "%m/%Y", "%m-%Y", "%Y/%m", "%Y-%b", "%a %d %b %Y", "%A, %B %d, %Y", "%a %Y-%m-%d %H:%M"]
)
def test_months_and_weekdays(form):
    months = pd.date_range("2023-11-01", periods=7, freq="MS")
    assert column(*months.strftime(form)).tolist() == list(months)


@pytest.mark.parametrize(
    ("cells", "kind", "note"),
    [
        (("Jan-24", "Feb-24"), "M", "“Jan-24” as a month and a year"),
        (("14-Mar", "15-Mar"), "O", "one form with a year"),
        (("2024-03-14", "15/03/2024", "1 Apr 2024"), "O", "one form with a year"),
        (("2010/11", "2011/12"), "O", "holds labels"),
    ],
)
def test_doubtful_dates_get_a_note(cells, kind, note):
    table = read(pd.DataFrame({"day": cells, "y": 1}).to_csv(index=False))
    assert table["day"].dtype.kind == kind
    assert note in table.attrs["notes"][0]
