import numpy as np
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.readers.files import File
from ppc_core.readers.jafroc import bin_ratings
from tests.test_tables import workbook

TABLE = "c,h,f,NL,NI\n3,97,1,259,57\n2,32,14,,\n1,31,74,,\n"
TRUTH = [["CaseID", "LesionID", "Weight"], [1, 0, 0], [2, 1, 0.5], [2, 2, 0.5], [3, 1, 1]]
HITS = [
    ["ReaderID", "ModalityID", "CaseID", "LesionID", "TP_Rating"],
    [2, "CT", 2, 1, 5],
    [2, "CT", 3, 1, 3],
    [10, "CT", 2, 2, 5],
]
ALARMS = [["ReaderID", "ModalityID", "CaseID", "FP_Rating"], [2, "CT", 1, 3], [2, "CT", 1, 3], [10, "CT", 2, 1]]


def read(text):
    return ppc.read_froc(File("study.csv", text.encode()))


def new_form(paradigm):
    notes = [paradigm, "FCTRL", None, None]
    return [
        [*TRUTH[0], "ReaderID", "ModalityID", "Paradigm"],
        *([*row, "2,7,10", "CT", note] for row, note in zip(TRUTH[1:], notes, strict=True)),
    ]


def test_tables_with_the_usual_headers():
    wanted = repr(ppc.example_study("chakraborty3"))
    assert repr(read(TABLE)) == repr(read(TABLE.replace("c,h,f", "Confidence,TP,FP").replace(",", ";"))) == wanted
    study = ppc.example_study("odd_reader")
    assert repr(ppc.read_froc(File("saved.csv", ppc.to_csv(study.table().sample(frac=1, random_state=0))))) == repr(
        study
    )


def test_a_bayesianfroc_list(tmp_path):
    data = {"h": np.array([97.0, 32, 31]), "f": np.array([1.0, 14, 74]), "NL": 259, "NI": 57, "C": 3}
    rdata.write_rds(tmp_path / "d.rds", data)
    assert repr(ppc.read_froc(tmp_path / "d.rds")) == repr(ppc.example_study("chakraborty3"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("97", "300", "more hits"),
        ("14", "-14", "negative"),
        ("32", "3.2", "fractional"),
        ("32", "", "missing"),
        ("2,32", "3,32", "repeated"),
        ("32", "many", "“many”"),
        ("NL", "total", "no column n_lesions"),
        ("14,,", "14,100,", "one number"),
    ],
)
def test_bad_counts_are_refused_by_name(old, new, cause):
    with pytest.raises(ppc.InputError, match=cause):
        read(TABLE.replace(old, new))


def test_a_missing_cell_is_named():
    with pytest.raises(ppc.InputError, match="modality A, reader 2, confidence 1 is missing"):
        ppc.read_froc(ppc.example_study("odd_reader").table().drop(1))


def test_jafroc_old_and_new():
    old = ppc.read_froc(workbook(Truth=TRUTH, TP=HITS, FP=ALARMS))
    assert (old.n_lesions, old.n_images, old.readers, old.modalities) == (3, 3, ("2", "10"), ("CT",))
    assert old.hits[:, 0].T.tolist() == [[0, 1, 1], [0, 0, 1]]
    assert old.false_alarms[:, 0].T.tolist() == [[0, 2, 0], [1, 0, 0]]
    new = ppc.read_froc(workbook(nl=ALARMS, ll=HITS, TRUTH=new_form("FROC")))
    assert new.readers == ("2", "7", "10")
    assert np.array_equal(new.hits[..., [0, 2]], old.hits)


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        ({"Truth": new_form("ROC")}, "an ROC study"),
        ({"Truth": new_form("LROC")}, "an LROC study"),
        ({"TP": HITS[:3], "FP": ALARMS[:2]}, "an ROC study"),
        ({"TP": [*HITS, HITS[1]]}, "repeated hit"),
        ({"TP": [*HITS, [2, "CT", 1, 1, 4]]}, "lesion that the Truth sheet lacks"),
        ({"TP": [*HITS, [2, "MR", 2, 1, 4]]}, "MR, reader 10 is missing"),
        ({"FP": [*ALARMS, [2, "CT", 1, None]]}, "has no rating"),
    ],
)
def test_bad_workbooks_are_refused_by_name(sheets, cause):
    with pytest.raises(ppc.InputError, match=cause):
        ppc.read_froc(workbook(**{"Truth": TRUTH, "TP": HITS, "FP": ALARMS} | sheets))


@given(st.lists(st.integers(0, 40), min_size=1, max_size=40), st.integers(1, 8))
def test_binning_loses_no_mark_and_leaves_no_level_empty(ratings, levels):
    ratings = np.sort(ratings) / 7
    binned = bin_ratings(ratings, levels)
    assert sorted(set(binned)) == list(range(min(levels, len(set(ratings)))))
    assert (np.diff(binned) >= 0).all()
    assert not np.diff(binned)[np.diff(ratings) == 0].any()
