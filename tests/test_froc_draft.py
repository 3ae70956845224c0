"""Entering a study: what is typed or pasted arrives whole, or is refused by name."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.froc.draft import Draft, Unfinished
from ppc_core.froc.pasting import paste
from ppc_core.readers.files import File

MANY = Draft.of(ppc.example_study("odd_reader"))
ONE = Draft.of(ppc.example_study("chakraborty3"))


def cells(*rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows)


@pytest.mark.parametrize("name", ["odd_reader", "chakraborty4"])
def test_a_study_survives_the_editor_a_file_and_the_clipboard(name):
    study = ppc.example_study(name)
    draft = Draft.of(study)
    assert repr(draft.study()) == repr(study)
    assert repr(ppc.read_froc(File("counts.csv", ppc.to_csv(draft.table())))) == repr(study)
    for header in (True, False):
        assert paste(Draft(), 0, study.table().to_csv(sep="\t", index=False, header=header)) == draft
    assert study.table()["confidence"][:3].tolist() == [1, 2, 3]


def test_five_rows_make_five_levels():
    study = paste(ONE, 0, cells((1, 50), (2, 40), (3, 30), (4, 20), (5, 10))).study()
    assert (study.hits.ravel().tolist(), study.false_alarms.ravel().tolist()) == ([1, 2, 3, 4, 5], [50, 40, 30, 20, 10])


def test_a_paste_never_runs_into_part_of_the_next_reader():
    with pytest.raises(ppc.InputError, match="7 rows do not fit"):
        paste(MANY, 0, cells(*[(1, 1)] * 7))
    study = paste(MANY, 10, cells(*[(at, 9) for at in range(10)])).study()
    assert study.hits[:, 0, 1:3].T.ravel().tolist() == list(range(10))


@pytest.mark.parametrize(
    "text",
    [
        cells((3, 97, 1), (2, 32, 14), (1, 31, 74)),
        cells(("My study",), (), ("Rating", "FP", "TP"), (3, 1, 97), (), (2, 14, 32), (1, 74, 31)),
        cells(("Hits", "False alarms"), (31, 74), (32, 14), (97, 1)),
        cells(("m", "q", "c", "h", "f"), (1, 1, 3, 97, 1), ("", "", 2, 32, 14), ("", "", 1, 31, 74)),
    ],
)
def test_labels_and_headers_say_where_counts_go(text):
    assert paste(Draft(n_lesions="259", n_images="57"), 0, text) == ONE


@pytest.mark.parametrize(
    ("place", "text", "words"),
    [
        (0, cells((97, 32, 31), (1, 14, 74)), "2 rows of 3 columns"),
        (1, cells((1, 2), (3, 4)), "into the hits"),
        (0, cells(("c", "h", "f"), (1, 2, 3), (1, 4, 5)), "twice"),
        (0, cells(("reader", "h", "f"), (1, 2, 3)), "no column confidence"),
        (0, cells(*[(1, 1)] * 21), "the limits are 20"),
        (0, " \t\n", "nothing to paste"),
    ],
)
def test_a_paste_that_has_no_place_is_refused(place, text, words):
    with pytest.raises(ppc.InputError, match=words):
        paste(ONE, place, text)


@pytest.mark.parametrize("text", ["12.5", "9,7", "1.000", "1,000", "-1", "1e3", "nan", "=1+1", "٣"])
def test_what_is_no_count_stays_and_is_named(text):
    draft = paste(ONE, 0, cells((1, 2), (3, text)))
    assert draft.counts[3] == text
    with pytest.raises(ppc.InputError, match="False alarms of modality 1, reader 1, level 2: “"):
        draft.study()


def test_building_from_nothing():
    draft = Draft().renamed("readers", 0, ["Junior", "Senior"]).renamed("levels", 0, ["barely", "fairly", "surely"])
    with pytest.raises(Unfinished, match="number of lesions"):
        draft.study()
    draft = paste(Draft(**vars(draft) | {"n_lesions": "40"}), 6, cells((1, 2), (3, 4), (5, 6)))
    with pytest.raises(Unfinished, match="6 counts"):
        draft.study()
    study = draft.with_zeros().without("levels", 1).resized("modalities", 2).with_zeros().study()
    assert study.hits.tolist() == [[[0, 1], [0, 0]], [[0, 5], [0, 0]]]
    assert (study.readers, study.ratings) == (("Junior", "Senior"), ("barely", "surely"))
    with pytest.raises(ppc.InputError, match="hold counts"):
        draft.resized("readers", 1)
    with pytest.raises(ppc.InputError, match="Two readers"):
        draft.renamed("readers", 0, ["Senior"]).study()


def test_numbered_levels_may_come_surest_first():
    study = ONE.renamed("levels", 0, ["3", "2", "1"]).study()
    assert study.hits.ravel().tolist() == [97, 32, 31]


@given(st.sampled_from([Draft(), ONE, MANY]), st.integers(0, 5), st.integers(1, 12), st.integers(1, 2))
def test_every_pasted_count_arrives_or_none_does(draft, place, rows, columns):
    values = 1000 + np.arange(rows * columns).reshape(rows, columns)
    try:
        after = paste(draft, place, cells(*values))
    except ppc.InputError:
        assert draft is MANY or (place % 2, columns) == (1, 2)
    else:
        assert [text for text in after.counts if len(text) == 4] == list(map(str, values.flat))


@given(st.lists(st.lists(st.sampled_from(["", "1", "2", "h", "f", "c", "m", "NL", '"', "x"]), max_size=7), max_size=5))
def test_any_paste_gives_a_draft_or_an_input_error(rows):
    try:
        draft = paste(ONE, 0, cells(*rows))
        assert len(draft.counts) == 2 * np.prod(draft.shape)
        draft.study()
    except ppc.InputError as error:
        assert str(error)
