from dataclasses import replace

import numpy as np
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.froc.draft import Draft
from ppc_core.froc.jafroc import bin_ratings
from ppc_core.readers.files import File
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


def r_list(tmp_path, **parts):
    rdata.write_rds(tmp_path / "list.rds", {name: np.array(part, float, ndmin=1) for name, part in parts.items()})
    return ppc.read_froc(tmp_path / "list.rds")


def test_lists_of_several_readers(tmp_path):
    counts = {"h": [9, 5, 8, 4], "f": [1, 6, 2, 7], "NL": 20, "NI": 10}
    for layout in ({"m": [1, 1, 1, 1], "q": [1, 1, 2, 2]}, {"M": 1, "Q": 2, "C": 2}):
        assert r_list(tmp_path, **counts, **layout).hits[:, 0].tolist() == [[5, 4], [9, 8]]
    assert r_list(tmp_path, **counts, q=[1, 1, 2, 2], c=[1, 2, 1, 2]).hits[:, 0].tolist() == [[9, 8], [5, 4]]
    with pytest.raises(ppc.InputError, match="C = 2, but 4 counts"):
        r_list(tmp_path, **counts, C=2)


def test_only_false_alarms_per_image_need_the_images(tmp_path):
    study = r_list(tmp_path, h=[97, 32, 31], f=[1, 14, 74], NL=259)
    assert (study.exposure("lesion"), study.thin(100).exposure("lesion")) == (259, 100)
    assert repr(ppc.read_froc(File("saved.csv", ppc.to_csv(study.table())))) == repr(study)
    with pytest.raises(ppc.InputError, match="number of images"):
        study.thin(100).exposure("image")


NAMES = ["1.1", "1.10", "01", "1", "NA", "Yes", "yes", "Total", "SD", "1,5", "01/02/2026", "TRUE", "#2"]


@settings(max_examples=60)
@given(*[st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True)] * 2, st.integers(1, 3))
def test_a_saved_study_opens_whole_whatever_its_labels(modalities, readers, levels):
    hits = 30 - np.arange(levels * len(modalities) * len(readers)).reshape(levels, len(modalities), -1)
    table = ppc.FrocStudy(hits, hits + 1, 100, 50, modalities, readers).table()
    back = ppc.read_froc(File("saved.csv", ppc.to_csv(table))).table()
    assert sorted(back.itertuples(index=False)) == sorted(table.itertuples(index=False))


def test_confidence_labels_are_kept_through_edits_and_scripts():
    study = read("c,h,f,NL\n5,9,1,30\n3,5,4,\n2,3,7,\n")
    assert study.table()["confidence"].tolist() == [2, 3, 5]
    assert study.level_note == "The levels are the ratings 2, 3, 5, from the least sure."
    assert Draft.of(study).study().confidences == eval(f"ppc.{study!r}").confidences == (2, 3, 5)
    with pytest.raises(ppc.InputError, match="rising"):
        replace(study, confidences=(3, 2, 1))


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
    with pytest.raises(ppc.InputError, match="modality A, reader 1, confidence 2 is missing"):
        ppc.read_froc(ppc.example_study("odd_reader").table().drop(1))


def test_jafroc_old_and_new():
    old = ppc.read_froc(workbook(Truth=TRUTH, TP=HITS, FP=ALARMS))
    assert (old.n_lesions, old.n_images, old.readers, old.modalities) == (3, 3, ("2", "10"), ("CT",))
    assert old.hits[:, 0].T.tolist() == [[0, 1, 1], [0, 0, 1]]
    assert old.false_alarms[:, 0].T.tolist() == [[0, 2, 0], [1, 0, 0]]
    new = ppc.read_froc(workbook(nl=ALARMS, ll=HITS, TRUTH=new_form("FROC")))
    assert new.readers == ("2", "7", "10")
    assert np.array_equal(new.hits[..., [0, 2]], old.hits)


def test_rows_that_say_not_marked_are_no_marks():
    plain = ppc.read_froc(workbook(Truth=TRUTH, TP=HITS, FP=ALARMS))
    padded = workbook(Truth=TRUTH, TP=[*HITS, [10, "CT", 3, 1, -2000]], FP=[*ALARMS, [2, "CT", 3, "-Inf"]])
    assert repr(ppc.read_froc(padded)) == repr(plain)


def test_workbook_readers_stay_apart():
    hits = [HITS[0], ["1.1", "CT", 2, 1, 5], ["1.10", "CT", 2, 1, 3]]
    assert ppc.read_froc(workbook(Truth=TRUTH, TP=hits, FP=ALARMS[:1])).readers == ("1.1", "1.10")


def test_levels_say_which_ratings_they_hold():
    book = workbook(Truth=TRUTH, TP=HITS, FP=ALARMS)
    assert ppc.read_froc(book).confidences == (1, 3, 5)
    binned = ppc.read_froc(book, levels=2)
    assert binned.level_note == "Ratings in level 1: 1 to 3; level 2: 5."
    assert (binned.hits + binned.false_alarms).sum(axis=(1, 2)).tolist() == [4, 2]


# Each case has two regions, and each region has one rating.
REGIONS = {
    "TP": [HITS[0], *([2, "CT", case, lesion, 4] for case, lesion, _ in TRUTH[2:])],
    "FP": [ALARMS[0], *([2, "CT", case, 2] for case in (1, 1, 3))],
}


@pytest.mark.parametrize(
    ("sheets", "cause"),
    [
        (REGIONS, "an ROI study"),
        ({"Truth": new_form("ROI")}, "region of interest"),
        ({"Truth": new_form("ROC")}, "an ROC study"),
        ({"Truth": new_form("LROC")}, "an LROC study"),
        ({"TP": HITS[:3], "FP": ALARMS[:2]}, "an ROC study"),
        ({"TP": [*HITS, HITS[1]]}, "repeated hit"),
        ({"TP": [*HITS, [2, "CT", 1, 1, 4]]}, "lesion that the Truth sheet lacks"),
        ({"TP": [*HITS, [2, "MR", 2, 1, 4]]}, "MR, reader 10 is missing"),
        ({"FP": [*ALARMS, [2, "CT", 1, None]]}, "row 5 has no rating"),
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


@pytest.mark.parametrize("thresholds", ["shared", "separate"])
def test_thresholds_go_by_the_studys_own_levels(thresholds):
    study = replace(ppc.example_study("chakraborty3"), confidences=(2, 3, 5))
    fit = ppc.fit(ppc.Froc(study, thresholds), 1000)
    assert [name[2] for name in fit.table() if name.startswith("z[")] == ["2", "3", "5"]
    assert [text for text in ppc.plots.froc.latent.figure(fit).table["text"] if text] == ["2", "3", "5"]
