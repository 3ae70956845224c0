"""Uploading a FROC study, and editing its counts."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import streamlit as st

from pages.shared import downloads, files, froc_views, show, state, widgets
from ppc_core import InputError, example_study, to_csv
from ppc_core.froc.study import NOT_GIVEN
from ppc_core.limits import MAX_FROC_LEVELS
from ppc_core.readers.files import TABLE_FILES, File
from ppc_core.scenarios.fields import LESIONS, STUDY
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.study_sources import OWN_STUDIES, CorrectedCounts, EditedCounts, StudyFile, StudySource


@dataclass
class Editor:
    """The table keeps its starting counts while they are edited, so that the cursor stays where it is."""

    key: str = ""
    start: EditedCounts = field(default_factory=EditedCounts)
    result: str = ""  # the cells as they stand after its edits


def view(query: Query) -> None:
    left, right = show.columns([3, 2])
    with right:
        _upload(query)
        verdict = st.container()
        files.privacy()
    with left, suppress(InputError):  # the verdict says why
        _editor(_counts_on_show())
    with verdict, show.guarded():
        scenario = froc_views.scenario_of(query)
        if scenario.name in OWN_STUDIES and scenario.study.n_lesions < scenario.simulation.example.lesions:
            show.notice("This check is of the thinned study. The table holds the whole one.")
        chi = scenario.breakdown()
        show.verdict(chi.check(), chi.location)


def _adopt(source: StudySource) -> None:
    state.visit().change({LESIONS: None}, source)


def _upload(query: Query) -> None:
    def take(uploads: list[File]) -> None:
        _adopt(StudyFile(uploads[0]))

    def remove() -> None:
        _adopt(StudyFile())
        state.change({STUDY: None})

    widgets.uploader("Upload a study", take, TABLE_FILES)
    show.small("A table like the template, a JAFROC workbook, or a BayesianFROC data list.")
    source = state.visit().source(StudyFile)
    on_show = query.text(STUDY) == StudyFile.key
    if source.file and on_show:
        files.in_use(source.file, remove, "remove-study")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with suppress(InputError):
            if source.file and on_show and source.has_ratings():
                levels = {0: "automatic"} | {count: str(count) for count in range(2, MAX_FROC_LEVELS + 1)}
                widgets.menu("Confidence levels", levels, source.levels, lambda n: _adopt(replace(source, levels=n)))
        downloads.button("Template", "froc-template.csv", lambda: to_csv(example_study("chakraborty3").table()))


def _counts_on_show() -> EditedCounts:
    """The visitor's own study is edited whole, even while it is shown thinned."""
    visit = state.visit()
    query = visit.query()
    kind = OWN_STUDIES.get(query.text(STUDY))
    source = visit.source(kind) if kind else None
    if source is None or source.is_empty:
        scenario = froc_views.scenario_of(query)
        return EditedCounts.of(scenario.study, scenario.simulation.example.title)
    if isinstance(source, EditedCounts):
        return source
    return CorrectedCounts.of(source.study(), source.files[0].name)


def _cells(counts: EditedCounts) -> str:
    return repr((counts.modalities, counts.readers, counts.confidences, counts.hits, counts.false_alarms))


def _editor(counts: EditedCounts) -> None:
    editor = state.note(Editor)
    if editor.result != _cells(counts) or editor.key not in st.session_state:
        editor.key, editor.start, editor.result = f"counts-{secrets.token_hex(6)}", counts, _cells(counts)
    table, key = editor.start.table(), editor.key

    def with_edits(unedited: EditedCounts) -> EditedCounts:
        changed = table.copy()
        for row, cells in st.session_state[key]["edited_rows"].items():
            for column, value in cells.items():
                changed.loc[int(row), column] = np.nan if value is None else value
        return replace(unedited, hits=tuple(changed["hits"]), false_alarms=tuple(changed["false_alarms"]))

    def is_touched() -> bool:
        return key in st.session_state and _cells(with_edits(counts)) != editor.result

    def edit_cells() -> None:
        edited = with_edits(_counts_on_show())
        _adopt(edited)
        editor.result = _cells(edited)

    with st.container(horizontal=True):
        widgets.whole_number("Lesions", counts.n_lesions, lambda n: _adopt(replace(_counts_on_show(), n_lesions=n)))
        widgets.whole_number("Images", counts.n_images, lambda n: _adopt(replace(_counts_on_show(), n_images=n)))
    st.data_editor(
        table,
        height=min(350, 38 + 35 * len(table)),
        hide_index=True,
        disabled=("modality", "reader", "confidence"),
        key=key,
        on_change=state.queued(edit_cells, is_touched),
    )
    show.small("Edit a count, and everything follows. A larger confidence is more sure; counts are per level.")
    if counts.n_images == NOT_GIVEN:
        show.small("The number of images is not given. Only false alarms per image need it.", essential=True)
