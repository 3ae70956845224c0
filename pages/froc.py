"""FROC: the chi-square of a reader study, broken down."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from pages.shared import controls, downloads, froc_views, show, state, widgets
from pages.shared.navigation import page
from ppc_core import FrocStudy, InputError, example_study, read_froc, to_csv
from ppc_core.checks.chi_square import DISCREPANCIES
from ppc_core.examples.own import OWN
from ppc_core.examples.studies import StudyExample
from ppc_core.export.report import froc_report
from ppc_core.export.scripts import froc_script
from ppc_core.lessons import FROC_INTRODUCTION
from ppc_core.limits import MAX_FROC_LEVELS
from ppc_core.readers.files import R_FILES, TEXT_FILES, WORKBOOKS, File
from ppc_core.readers.jafroc import is_jafroc
from ppc_core.scenarios.froc import FEWEST_LESIONS, KEYS, FrocScenario
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.sampling import sizes_between
from ppc_core.scenarios.workload import remember

session = st.session_state
OF_THE_STUDY = dict.fromkeys(("lesions", "cell", "reader", "modality", "budget"))


def adopt(title: str, make_study: Callable[[], FrocStudy]) -> None:
    """Make it the current study. After bad input, the last good one stays."""
    try:
        story = "Your own counts. They stay in this session's memory, and links do not carry them."
        session["own_study"] = StudyExample.real(title, story, "", make_study())
        session["study_problem"] = None
        state.change(study=OWN, **OF_THE_STUDY)
    except InputError as error:
        session["study_problem"] = error


def read_upload() -> None:
    if upload := session["study_file"]:
        session["study_source"] = File(upload.name, upload.getvalue())
        read_source()


def read_source() -> None:
    file = session["study_source"]
    adopt(f"Yours: {file.name}", partial(read_froc, file, session.get("levels") or None))


def levels_menu(scenario: FrocScenario) -> None:
    """Only while the study is a JAFROC workbook as it was read, since binning again would undo any edits."""
    file = session.get("study_source")
    if (
        file
        and scenario.example.title == f"Yours: {file.name}"
        and remember(("jafroc", file), partial(is_jafroc, file))
    ):
        levels = {0: "automatic"} | {count: str(count) for count in range(2, MAX_FROC_LEVELS + 1)}
        st.selectbox(
            "Confidence levels",
            levels,
            format_func=levels.__getitem__,
            key="levels",
            on_change=read_source,
            persist_state="session",
        )


def counts(scenario: FrocScenario, query: Query) -> None:
    left, right = st.columns([3, 2], gap="large")
    with right:
        st.file_uploader("Upload a study", [*TEXT_FILES, *WORKBOOKS, *R_FILES], key="study_file", on_change=read_upload)
        show.small("A table like the template, a JAFROC workbook, or a BayesianFROC data list.")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            levels_menu(scenario)
            downloads.button("Template", "froc-template.csv", lambda: to_csv(example_study("chakraborty3").table()))
        if session.get("study_problem"):
            show.problem(session["study_problem"])
    with left:
        editor(scenario)
    with right:
        show.verdict(scenario.breakdown().check(), scenario.breakdown().location)


def editor(scenario: FrocScenario) -> None:
    """The table keeps its starting counts while they are edited, so the cursor stays and a mistake can be mended."""
    if session.get("edited_study") != repr(scenario.study):
        session.update(
            edited_study=repr(scenario.study), edit_base=scenario.study, edit_round=session.get("edit_round", 0) + 1
        )
    base, name = session["edit_base"], f"edit-{session['edit_round']}"
    table = base.table().drop(columns=["n_lesions", "n_images"])

    def edited() -> FrocStudy:
        changed = table.astype({"hits": float, "false_alarms": float})
        for row, cells in session[name]["edited_rows"].items():
            for column, value in cells.items():
                changed.loc[int(row), column] = value
        study = read_froc(changed.assign(n_lesions=session[f"{name}-lesions"], n_images=session[f"{name}-images"]))
        session["edited_study"] = repr(study)
        return study

    apply = partial(adopt, "Your edited counts", edited)
    with st.container(horizontal=True):
        st.number_input("Lesions", 1, value=base.n_lesions, key=f"{name}-lesions", on_change=apply)
        st.number_input("Images", 1, value=base.n_images, key=f"{name}-images", on_change=apply)
    st.data_editor(
        table,
        height=min(350, 38 + 35 * len(table)),
        hide_index=True,
        disabled=("modality", "reader", "confidence"),
        key=name,
        on_change=apply,
    )
    show.small("Edit a count, and everything follows. Confidence runs from 1, the least sure; counts are per level.")


def export(scenario: FrocScenario, query: Query) -> None:
    fit, example = scenario.fit(), scenario.example
    report = froc_report(
        fit, scenario.breakdown(), (example.title, example.story * (scenario.name != OWN), example.credit)
    )
    files = {"Counts (CSV)": ("counts.csv", partial(to_csv, scenario.study.table()))}
    downloads.export(report, froc_script(scenario), downloads.draws_of(fit, scenario.replicates()) | files)


def introduction(scenario: FrocScenario, query: Query) -> None:
    st.container(key="prose").markdown(FROC_INTRODUCTION)


VIEWS = {
    "breakdown": ("Breakdown", froc_views.breakdown),
    "p_value": ("p-value", froc_views.p_value),
    "curves": ("Curves", froc_views.curves),
    "auc": ("AUC", froc_views.areas),
    "model": ("Model and sampler", froc_views.model),
    "counts": ("Upload or edit", counts),
    "export": ("Export", export),
    "introduction": ("What is FROC?", introduction),
}

with page("froc", KEYS) as query:
    scenario = froc_views.scenario_of(query)
    example = scenario.example
    study, thresholds, per, measure, size, more = st.columns(
        [3.4, 2.3, 1.8, 2.1, 2.2, 1.3], vertical_alignment="bottom"
    )
    with study:
        froc_views.study(scenario)
    with thresholds:
        froc_views.thresholds(scenario)
    with per:
        widgets.menu("False alarms", "per", {"lesion": "per lesion", "image": "per image"}, scenario.per)
    with measure:
        widgets.menu("Statistic", "measure", {key: each.label for key, each in DISCREPANCIES.items()}, scenario.measure)
    with size:
        sizes = sizes_between(min(FEWEST_LESIONS, example.lesions), example.most_lesions)
        widgets.slider("Sample size (lesions)", "lesions", sizes, scenario.study.n_lesions)
    with more, st.popover("More", width="stretch"):
        controls.sampling(scenario.sampling)
    show.small(example.story, example.credit)
    view = controls.view_of(query, {key: title for key, (title, _) in VIEWS.items()})
    if view != "counts":
        session.update(edited_study=None, study_problem=None)
    with st.container(key=f"view-{view}"):
        VIEWS[view][1](scenario, query)
