"""The controls of a regression scenario, shared by the pages that show one."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

import streamlit as st

from pages.shared import show, state, widgets
from ppc_core import InputError
from ppc_core.examples.dataset import Dataset
from ppc_core.examples.own import OWN
from ppc_core.language.functions import FUNCTIONS
from ppc_core.lessons import GLOSSARY
from ppc_core.models.families import FAMILIES
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import CUSTOM, MODEL_KEYS, SOURCES, Scenario
from ppc_core.scenarios.sampling import DRAWS, LARGEST_SEED, Sampling, sizes_between

TYPED = "typed"
OF_THE_MODEL = (*MODEL_KEYS, "budget")
OF_THE_DATA = (*OF_THE_MODEL, "n", "dial", "stat", "by", "x", "source", "plot", "split", "second", "stats", "a", "b")
DIALS = [step / 10 for step in range(11)]
TYPING_HELP = (
    f"Write it as in R, with `y` for the outcome. Functions: {', '.join(f'`{name}`' for name in FUNCTIONS)}. "
    "With the model's parameters: `expected(y)`, `residual(y)`, `chi_square(y)`, `deviance(y)`."
)
FORMULA_HELP = (
    "As in R: `y ~ a * b + log(c) + I(d^2) + offset(log(t)) + (1 | group)`. For trials write `y | trials(n) ~ …`, "
    "for known standard errors `y | se(s) ~ …`. Put odd column names in backticks."
)


def scenario_of(query: Query) -> Scenario:
    if query.text("data") == OWN and OWN not in state.datasets():
        st.info("This link needs an uploaded file, and links do not carry data. Upload it again to continue.")
        st.page_link(state.script("your_data"), label="Upload your data", icon=":material/upload_file:")
        widgets.action("Show an example instead", dict.fromkeys(("data", *OF_THE_DATA)))
        st.stop()
    return Scenario.from_query(query, state.datasets())


def data(scenario: Scenario, datasets: Mapping[str, Dataset] | None = None) -> None:
    titles = {key: dataset.title for key, dataset in (datasets or state.datasets()).items()}
    widgets.menu("Data", "data", titles, scenario.dataset.key, OF_THE_DATA)


def model(scenario: Scenario, custom: bool = True) -> None:
    choice = scenario.choice
    options = {each.key: each.label for each in scenario.dataset.models}
    if (custom and not scenario.dataset.imported) or choice.key == CUSTOM:
        options[CUSTOM] = "Write your own…"
    start = {"formula": choice.formula, "family": choice.family, "sigma": choice.sigma}
    widgets.menu(
        "Model",
        "model",
        options,
        choice.key,
        OF_THE_MODEL,
        lambda key: {"model": key, **(start if key == CUSTOM else {})},
    )


def statistic(scenario: Scenario, custom: bool = True) -> None:
    try:
        menu, current = scenario.columns.menu, scenario.statistic
    except InputError:  # the model's own message follows
        st.selectbox("Statistic", [], disabled=True, placeholder="Needs a model")
        return
    options = {key: entry.label for key, entry in menu.items()} | (
        {TYPED: "Type your own…"} if custom or scenario.typed else {}
    )
    widgets.menu(
        "Statistic",
        "stat",
        options,
        TYPED if scenario.typed else current.key,
        changes=lambda key: {"stat": current.expression if key == TYPED else key},
        help=GLOSSARY["statistic"],
    )


def sample_size(scenario: Scenario) -> None:
    dataset = scenario.dataset
    widgets.slider(
        "Sample size", "n", sizes_between(dataset.smallest_n, dataset.largest_n), scenario.n, help=GLOSSARY["subsample"]
    )


def dial(scenario: Scenario) -> None:
    widgets.slider("How wrong the model is", "dial", DIALS, scenario.dial)


def own_words(scenario: Scenario, with_statistic: bool = True) -> None:
    """The boxes for a formula and a statistic of one's own, when they are chosen."""
    with st.container(horizontal=True):
        if (choice := scenario.choice).key == CUSTOM:
            widgets.text("Formula", "formula", choice.formula, ["priors"], help=FORMULA_HELP)
            labels = {name: family.label for name, family in FAMILIES.items()}
            widgets.menu("Family", "family", labels, choice.family, ["priors"], width=250)
            widgets.text("Spread depends on", "sigma", choice.sigma, ["priors"], placeholder="nothing", width=180)
        if scenario.typed and with_statistic:
            widgets.text("Your statistic", "stat", scenario.stat, help=TYPING_HELP)


def sampling(settings: Sampling) -> None:
    widgets.menu(
        "Draws", "draws", {n: f"{n:,}" for n in sorted({*DRAWS, settings.draws})}, settings.draws, help=GLOSSARY["draw"]
    )
    widgets.whole_number(
        "Seed", "seed", settings.seed, 0, LARGEST_SEED, help="Sets the draws, and any subsample or simulated data."
    )
    widgets.switch(
        "Projector mode", "projector", state.projecting(), help="Large type, thick marks and no small print."
    )


def more(scenario: Scenario, sources: bool = False) -> None:
    """The rare controls, folded away."""
    with st.popover("More", width="stretch"):
        try:
            columns = scenario.columns
            if sources and not scenario.dataset.imported:
                offered = {key: name for key, name in SOURCES.items() if key != "new_groups" or scenario.model().groups}
                chosen = scenario.source if scenario.source in offered else "posterior"
                widgets.menu("Replicate from", "source", offered, chosen, help=GLOSSARY["prior predictive"])
            if columns.groups:
                widgets.menu("Groups for statistics", "by", widgets.named(columns.groups), columns.by)
            if columns.numbers:
                widgets.menu("Predictor for statistics and plots", "x", widgets.named(columns.numbers), columns.x)
        except InputError:  # the page says why
            pass
        sampling(scenario.sampling)


def top_row(scenario: Scenario, *controls: str, sources: bool = False) -> None:
    """The named controls side by side, the dial of simulated data, and the folded rest."""
    names = [*controls, *["dial"] * bool(scenario.dataset.truth)]
    *places, last = st.columns([WIDTHS[name] for name in names] + [1.3], vertical_alignment="bottom")
    for name, place in zip(names, places, strict=True):
        with place:
            CONTROLS[name](scenario)
    with last:
        more(scenario, sources)


def story(scenario: Scenario) -> None:
    note = ""
    if scenario.dataset.key == OWN and not scenario.dataset.imported:
        with suppress(InputError):  # the view says why
            note = scenario.model().note
    show.small(note or scenario.dataset.story, essential=bool(note))


def credit(scenario: Scenario) -> None:
    if scenario.dataset.credit:
        show.small("Data:", scenario.dataset.credit)


def offer_longer_run(settings: Sampling, problems: list[str], key: str = "longer") -> None:
    if problems:
        with st.container(horizontal=True, vertical_alignment="center"):
            if settings.longer:
                widgets.action(
                    "Run longer", {"budget": settings.longer}, icon=":material/more_time:", type="primary", key=key
                )
            show.small(
                f"Not converged: {'; '.join(problems)}.",
                "Try a simpler model or firmer priors." * (not settings.longer),
                essential=True,
            )


def view_of(query: Query, views: Mapping[str, str], resets: Iterable[str] = ()) -> str:
    view = query.choice("view", views)
    widgets.buttons("View", "view", views, view, resets, label_visibility="collapsed")
    return view


CONTROLS: dict[str, Callable[[Scenario], None]] = {
    "data": data,
    "model": model,
    "stat": statistic,
    "n": sample_size,
    "dial": dial,
}
WIDTHS = {"data": 3.2, "model": 3, "stat": 3, "n": 2.4, "dial": 2.2}
