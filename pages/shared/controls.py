"""The controls of a regression scenario, shared by the pages that show one."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

import streamlit as st

from pages.shared import model_controls, show, state, widgets
from ppc_core import InputError
from ppc_core.errors import MOST_LISTED
from ppc_core.examples import EXAMPLES, SHELVES
from ppc_core.export.markup import tag
from ppc_core.formatting import sentences
from ppc_core.language.functions import FUNCTIONS
from ppc_core.lessons.glossary import columns_of
from ppc_core.models.families import FAMILIES
from ppc_core.replicates import CAVEATS
from ppc_core.scenarios import fields
from ppc_core.scenarios.fields import BUDGET, BY, DATA, DIAL, HIDE_DIAGNOSIS, PROJECTOR, SEED, SOURCE, STAT, VIEW, N, X
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import Scenario
from ppc_core.scenarios.sampling import DRAWS, Sampling, sizes_between
from ppc_core.scenarios.sources import OWN_DATASETS

TYPED = "typed"
DIALS = [step / 10 for step in range(11)]
TYPING_HELP = (
    f"Write it as in R, with `y` for the outcome. Functions: {', '.join(f'`{name}`' for name in FUNCTIONS)}. "
    "With the model's parameters: `expected(y)`, `residual(y)`, `chi_square(y)`, `deviance(y)`. "
    "Also `censored(y)`, and `y == 'label'` for a category."
)


@dataclass
class LastTyped:
    """A typed statistic comes back when the visitor returns to typing."""

    by_data: dict[str, str] = field(default_factory=dict)


def scenario_of(query: Query) -> Scenario:
    return Scenario.from_query(query, state.visit().datasets())


def data(scenario: Scenario) -> None:
    """A menu has no headings of its own, so each is an entry, which leads to the first data set beneath it."""
    titles, firsts = state.visit().own_titles(), {}
    for shelf in SHELVES:
        on_shelf = {key: dataset.title for key, dataset in EXAMPLES.items() if dataset.shelf == shelf}
        firsts[shelf], titles = next(iter(on_shelf)), titles | {shelf: f"── {shelf.upper()}"} | on_shelf

    def choose(key: str) -> None:
        key = firsts.get(key, key)
        if key in OWN_DATASETS:
            state.change(state.visit().showing(OWN_DATASETS[key]))
        else:
            state.change({DATA: key, STAT: EXAMPLES[key].exposed_by})

    widgets.menu(DATA, titles, scenario.dataset.key, choose)


def statistic(scenario: Scenario, custom: bool = True) -> None:
    try:
        menu, current = scenario.columns.menu, scenario.statistic
    except InputError:  # the model's own message follows
        st.selectbox(STAT.label, [], disabled=True, placeholder="Needs a model")
        return
    options = {key: entry.label for key, entry in menu.items()}
    if not scenario.typed:
        options[current.key] = current.label
    if custom or scenario.typed:
        options[TYPED] = "Type your own…"

    def choose(key: str) -> None:
        last_typed = state.note(LastTyped).by_data
        if scenario.typed:
            last_typed[scenario.dataset.key] = scenario.stat
        state.change({STAT: last_typed.get(scenario.dataset.key, current.expression) if key == TYPED else key})

    widgets.menu(STAT, options, TYPED if scenario.typed else current.key, choose)


def typed_statistic(scenario: Scenario) -> None:
    if scenario.typed:
        style = model_controls.label_style()
        widgets.text("Your statistic", scenario.stat, _type_statistic, help=TYPING_HELP, **style)


def _type_statistic(text: str) -> None:
    state.change({STAT: text.strip()})


def sample_size(scenario: Scenario) -> None:
    widgets.slider(N, sizes_between(scenario.dataset.smallest_n, scenario.dataset.largest_n), scenario.n)


def dial(scenario: Scenario) -> None:
    widgets.slider(DIAL, DIALS, scenario.dial)


def own_words(scenario: Scenario, with_statistic: bool = True) -> None:
    """The boxes for a formula and a statistic of one's own, when they are chosen."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if model_controls.is_editable(scenario):
            model_controls.editor(scenario)
        if with_statistic:
            typed_statistic(scenario)
    if model_controls.is_editable(scenario):
        model_controls.curve_priors(scenario)


def projector_switch() -> None:
    widgets.switch(PROJECTOR, state.projecting(), help="Large type, thick marks and no small print.")


def sampling(settings: Sampling) -> None:
    widgets.menu(fields.DRAWS, {n: f"{n:,}" for n in sorted({*DRAWS, settings.draws})}, settings.draws)
    if settings.seed > SEED.most:  # it came with a fit from Python, and no link could hold it
        widgets.action(f"Change the seed from {settings.seed}", {SEED: 1})
    else:
        widgets.whole_number(SEED, settings.seed, help="Sets the draws, and any subsample or simulated data.")


def more(scenario: Scenario, sources: bool = False) -> None:
    """The rare controls, folded away."""
    with st.popover("More", width="stretch"):
        with suppress(InputError):  # the page says why
            columns = scenario.columns
            if sources and not scenario.dataset.imported:
                offered = dict(SOURCE.options)
                if not scenario.model().groups:
                    del offered["new_groups"]
                widgets.menu(SOURCE, offered, scenario.source if scenario.source in offered else "posterior")
            if columns.groups:
                widgets.menu(BY, widgets.named(columns.groups), columns.by)
            if columns.numbers:
                widgets.menu(X, widgets.named(columns.numbers), columns.x)
        if not scenario.dataset.imported:
            sampling(scenario.sampling)
        projector_switch()
        explanation = (
            "So that students must find the flaw themselves. The link keeps it hidden, and the data's story too."
        )
        widgets.switch(HIDE_DIAGNOSIS, _hides_answers(), help=explanation)


def _hides_answers() -> bool:
    return bool(state.visit().query().text(HIDE_DIAGNOSIS))


CONTROLS: dict[fields.Field, tuple[Callable[[Scenario], None], float]] = {
    DATA: (data, 3.2),
    fields.MODEL: (model_controls.menu, 3),
    STAT: (statistic, 3),
    N: (sample_size, 2.4),
    DIAL: (dial, 2.2),
}


def top_row(scenario: Scenario, *shown: fields.Field, sources: bool = False) -> None:
    """These fields' controls side by side, the dial of simulated data, and the folded rest."""
    controls, widths = zip(
        *(CONTROLS[each] for each in (*shown, DIAL) if each is not DIAL or scenario.dataset.truth), strict=True
    )
    *places, last = st.columns([*widths, 1.5], vertical_alignment="bottom")
    for control, place in zip(controls, places, strict=True):
        with place:
            control(scenario)
    with last:
        more(scenario, sources)


def subject(scenario: Scenario, with_model: bool = True, with_rows: bool = True) -> None:
    """One line on what was fitted to which rows."""
    dataset, choice, model, note = scenario.dataset, scenario.choice, [], ""
    if dataset.takes_formulas:
        if with_model and not model_controls.is_editable(scenario):
            family = ", ".join([f"{FAMILIES[choice.family].label} family", *choice.details])
            model = [tag("code", choice.formula), f" {family}. "]
        with suppress(InputError):  # the view says why
            note = scenario.sample.model_without_priors(choice).note
    with st.container():
        if model or note or not state.projecting():
            facts = sentences(scenario.rows if with_rows else "", note)
            st.html(
                tag(
                    "p",
                    *model,
                    facts,
                    " ",
                    tag("span", "" if _hides_answers() else dataset.story, kind="small"),
                    kind="subject",
                )
            )
        if note:
            left_out(scenario)


def left_out(scenario: Scenario) -> None:
    """The full list, where the note cuts it short."""
    model = scenario.sample.model_without_priors(scenario.choice)
    if len(model.left_out) > MOST_LISTED:
        with st.popover(f"All {len(model.left_out):,} left out", type="tertiary"):
            st.code(
                model.rows.left_out_note(len(model.left_out)), language=None, wrap_lines=True, height=200, width=480
            )


def credit(scenario: Scenario) -> None:
    if scenario.dataset.credit:
        show.small("Data:", scenario.dataset.credit)
    if scenario.dataset.meanings:
        show.small("Columns.", columns_of(scenario.dataset))


def caveats(scenario: Scenario) -> None:
    """Whatever makes the results below other than they seem, in any view."""
    with st.container(), suppress(InputError):  # the view says why
        if scenario.source == "prior":
            with st.container(horizontal=True, vertical_alignment="center"):
                show.notice(CAVEATS["prior"])
                widgets.action("Back to the posterior", {SOURCE: None})
        elif scenario.source == "new_groups" and scenario.model().groups:
            show.notice(CAVEATS["new-group"])
        if scenario.substitution:
            show.notice(scenario.substitution)
        if scenario.fitted:
            offer_longer_run(scenario.sampling, scenario.fit().diagnostics.problems)


def offer_longer_run(settings: Sampling, problems: list[str]) -> None:
    if not problems:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if settings.longer:
            widgets.action("Run longer", {BUDGET: settings.longer}, icon=":material/more_time:", type="primary")
        advice = "" if settings.longer else "Try a simpler model or firmer priors."
        show.notice(sentences(f"Not converged, so do not trust these results: {'; '.join(problems)}.", advice))


def view_of(query: Query, views: Mapping[str, str], on_change: widgets.OnChange = None) -> str:
    view = query.choice(VIEW, views)
    widgets.buttons(VIEW, views, view, on_change)
    return view
