"""Entering a study: what is typed or pasted arrives whole, or is refused by name."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ppc_core as ppc
from ppc_core.formatting import shortened
from ppc_core.froc.draft import Draft, Unfinished
from ppc_core.froc.pasting import paste
from ppc_core.readers.files import File
from ppc_core.scenarios.study_menu import StudyMenu, Written
from ppc_core.scenarios.study_sources import StudyFile, TypedStudy
from ppc_core.scenarios.visit import Visit
from ppc_core.scenarios.workspace import Workspace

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


@settings(max_examples=25)
@given(st.permutations(range(1, 6)), st.sampled_from(["{}", "{}0%", "{} points"]), st.integers(0, 4))
def test_neither_the_pasted_order_nor_a_new_name_changes_which_level_is_surer(order, form, renamed):
    rows = [(form.format(level), 10 * level, 6 - level) for level in order]
    draft = paste(Draft(n_lesions="200"), 0, cells(("level", "h", "f"), *rows))
    for each in (draft, draft.with_levels_in(np.argsort(order).tolist()).renamed("levels", renamed, ["some word"])):
        assert each.study().hits.ravel().tolist() == [10, 20, 30, 40, 50]
        assert ppc.read_froc(File("counts.csv", ppc.to_csv(each.table()))).hits.ravel().tolist() == [10, 20, 30, 40, 50]


def test_words_that_seem_to_come_surest_first_are_queried():
    draft = paste(Draft(n_lesions="100"), 0, cells(("Definite", 30, 3), ("Probable", 20, 10), ("Possible", 10, 30)))
    with pytest.raises(ppc.InputError, match="Reverse the levels"):
        draft.study()
    study = draft.with_levels_in([2, 1, 0]).study()
    assert (study.level_titles[-1], study.hits[-1].item()) == ("3 (Definite)", 30)
    assert draft.renamed("levels", 0, ["1 Definite", "2 Probable", "3 Possible"]).study().hits[-1].item() == 10


def tab_of(workspace, link=None):
    visit = Visit(workspace)
    visit.arrive("froc", link or {})
    return StudyMenu(visit, Written())


def test_an_old_tab_never_overwrites_a_newer_version():
    first = tab_of(Workspace())
    first.adopt(old := TypedStudy.new("Mine", ONE, ()))
    link = first.visit.link
    tab_of(first.visit.workspace, link).adopt(newer := replace(old, draft=ONE.with_count(0, "1")))
    first.choose("odd_reader")
    assert list(first.own.values()) == [newer]
    first.visit.arrive("froc", link)
    first.adopt(replace(old, draft=ONE.with_count(0, "2")))
    assert {each.name: each.draft.counts[0] for each in first.own.values()} == {"Mine": "2", "Mine (2)": "1"}


def test_studies_stay_in_the_menu_through_undo_and_uploads():
    menu = tab_of(Workspace())
    menu.adopt(typed := TypedStudy.new("Mine", ONE, ()))
    link = menu.visit.link
    menu.adopt(replace(typed, draft=MANY))
    menu.remove()
    assert not menu.own
    menu.visit.arrive("froc", link)
    for content in (ppc.to_csv(ONE.table()), b"a,b\n1,2\n", ppc.to_csv(MANY.table())):
        menu.adopt(StudyFile(File("counts.csv", content)))
    assert [menu.titles[key] for key in menu.own] == ["Mine", "Yours: counts.csv", "Yours: counts.csv (2)"]
    assert [Draft.of(each.study()) for each in menu.own.values()] == [ONE, ONE, MANY]


def test_long_names_keep_the_words_that_tell_them_apart():
    names = [f"Digital breast tomosynthesis {word} AI assistance" for word in ("with", "without")]
    assert shortened([*names, "CT"], 20) == ["…with AI assistance", "…without AI assista…", "CT"]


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
