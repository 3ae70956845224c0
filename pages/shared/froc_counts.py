"""Entering, uploading and editing a FROC study."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import streamlit as st

from pages.shared import downloads, files, froc_editor, froc_views, show, state, widgets
from ppc_core import InputError, example_study, to_csv
from ppc_core.froc.draft import Draft, Unfinished
from ppc_core.limits import MAX_FROC_LEVELS
from ppc_core.readers.files import TABLE_FILES
from ppc_core.scenarios.fields import VIEW
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.study_sources import OwnStudy, StudyFile, TypedStudy


def view(query: Query) -> None:
    left, right = show.columns([3, 2])
    with left, suppress(InputError):  # the verdict says why
        _editor(_on_show())
    with right:
        verdict = st.container()
        _ways_in(query)
        files.privacy()
    with verdict:
        _verdict(query)


def _on_show() -> TypedStudy:
    """A study is edited whole, even while it is shown thinned. Editing an example or a file makes a new study."""
    source = froc_views.own_study(state.visit().query())
    if isinstance(source, TypedStudy):
        return source
    if source:
        return _new(f"Edited: {source.files[0].name}", Draft.of(source.study()))
    simulation = froc_views.scenario_of(state.visit().query()).simulation
    whole = replace(simulation, lesions=max(simulation.lesions, simulation.example.lesions)).study
    return _new(f"Edited: {simulation.example.title}", Draft.of(whole))


def _new(name: str, draft: Draft) -> TypedStudy:
    return TypedStudy.new(name, draft, froc_views.study_menu().titles.values())


def _adopt(source: OwnStudy) -> None:
    froc_views.study_menu().adopt(source)


def _remove() -> None:
    froc_views.study_menu().remove()


def _change(edit: Callable[[Draft], Draft]) -> None:
    old = _on_show()
    draft = edit(old.draft)
    if draft != old.draft:
        _adopt(replace(old, draft=draft))


def _editor(source: TypedStudy) -> None:
    refusal = state.screen_note(froc_editor.Refusal).error
    with st.container():
        if refusal:
            show.problem(refusal)
    froc_editor.editor(source.draft, _change)
    show.small(
        "Counts are per level, not cumulative. A larger level is more sure; if levels are words, the least sure comes "
        "first. Paste from a spreadsheet into any count, and use Back to undo. Only false alarms per image need the "
        "number of images.",
        essential=True,
    )


def _verdict(query: Query) -> None:
    try:
        scenario = froc_views.scenario_of(query)
        chi = scenario.breakdown()
    except Unfinished as error:
        st.info(show.plain(error), icon=":material/edit:")
        if _on_show().draft.blanks:
            widgets.button("Set the blank counts to 0", lambda: _change(Draft.with_zeros))
    except InputError as error:
        show.problem(error)
    else:
        if scenario.study.n_lesions < scenario.simulation.example.lesions:
            show.notice("This check is of the smaller study that the slider asks for. The table holds the whole one.")
        show.verdict(chi.check(), chi.location)
        widgets.action("See the breakdown", {VIEW: None}, type="tertiary", icon=":material/arrow_forward:")


def _ways_in(query: Query) -> None:
    source = froc_views.own_study(query)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.button("Start a new study", lambda: _adopt(_new("New study", Draft())), icon=":material/add:")
        downloads.button("Template", "froc-template.csv", lambda: to_csv(example_study("chakraborty3").table()))
    if isinstance(source, TypedStudy):
        _manage(source)
    widgets.uploader("Upload a study", lambda uploads: _adopt(StudyFile(uploads[0])), TABLE_FILES)
    show.small("A table like the template, a JAFROC workbook, or a BayesianFROC data list.")
    if isinstance(source, StudyFile):
        _file(source)


def _manage(source: TypedStudy) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.text(
            "Name of this study",
            source.name,
            lambda name: _adopt(replace(_on_show(), name=name.strip() or source.name)),
            max_chars=80,
        )
        with st.container(key="save-counts", width="content"):
            downloads.button("Save (CSV)", "counts.csv", lambda: to_csv(source.draft.table()))
        widgets.button("Remove", _remove, type="tertiary", icon=":material/close:")


def _file(source: StudyFile) -> None:
    files.in_use(source.files[0], _remove, "remove-study")
    with suppress(InputError):
        if source.has_ratings():
            levels = {0: "automatic"} | {count: str(count) for count in range(2, MAX_FROC_LEVELS + 1)}
            widgets.menu("Confidence levels", levels, source.levels, lambda n: _adopt(replace(source, levels=n)))
