"""The views of one check: the overview, the plots, the model and the sampler."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from pages.shared import controls, show, state, widgets
from ppc_core import Fit, InputError, plots
from ppc_core.export import markup
from ppc_core.lessons import GLOSSARY
from ppc_core.models.equations import equations
from ppc_core.models.priors import Prior, prior_forms
from ppc_core.scenarios.query import Query
from ppc_core.scenarios.regression import KEYS, Scenario, edited_priors
from ppc_core.scenarios.sampling import Sampling

MOVES = {"hamiltonian": "Hamiltonian move", "stretch": "emcee's stretch move"}
MOST_EDITABLE = 24


def result(scenario: Scenario, share: float = 1.0) -> None:
    found = scenario.check()
    show.verdict(found, title=found.statistic.label + ", prior predictive" * (scenario.source == "prior"))
    show.check(found, share=share)
    if scenario.fitted:
        controls.offer_longer_run(scenario.sampling, scenario.fit().diagnostics.problems)


def all_statistics(scenario: Scenario) -> None:
    table = markup.checks_table(scenario.checks(), scenario.statistic.key)
    show.clickable(table, "statistics", lambda key: state.change(stat=key))


def overview(scenario: Scenario, query: Query) -> None:
    offers, columns = scenario.plots(), scenario.columns
    left, right = st.columns([3, 2], gap="large")
    with left.container(), show.guarded():
        if query.text("pin"):
            _beside_pinned(scenario, query.text("pin"))
        else:
            result(scenario)
        _next_steps(scenario, query)
    second = "groups" if columns.by and "groups" in offers else "ribbon" if "ribbon" in offers else "pit"
    options = {"groups": {"by": columns.by}, "ribbon": {"x": columns.x}}
    for place, key in zip(left.columns(2, gap="medium"), (next(iter(offers)), second), strict=True):
        with place:
            offer = offers[key]
            show.heading(offer.title)
            show.figure(scenario.figure(offer.plot, **options.get(key, {})), offer.plot.reading, 0.3, 280)
    with right:
        all_statistics(scenario)
        show.small("Click a statistic to see it.", scenario.dataset.limit)


def _next_steps(scenario: Scenario, query: Query) -> None:
    found = scenario.check()
    with st.container(horizontal=True, vertical_alignment="center"):
        if query.text("pin"):
            widgets.action("Unpin", {"pin": None}, icon=":material/keep_off:")
        else:
            pin = urlencode({"data": scenario.dataset.key} | {key: query.text(key) for key in KEYS if query.text(key)})
            widgets.action(
                "Pin", {"pin": pin}, icon=":material/keep:", help="Keep this check in view while you change something."
            )
        if found.verdict in ("doubtful", "failure") and scenario.fitted and (better := scenario.suggestion()):
            changes = dict.fromkeys(controls.OF_THE_MODEL) | {"model": better.key}
            widgets.action(f"Try: {show.plain(better.label)}", changes, icon=":material/build:", type="primary")
        if found.statistic.detects:
            show.small("Detects:", found.statistic.detects)


def _beside_pinned(scenario: Scenario, pin: str) -> None:
    pinned = Scenario.from_query(Query(dict(parse_qsl(pin))), state.datasets())
    try:
        before = pinned.check()
    except InputError:
        result(scenario)
        return
    now = scenario.check()
    comparable = pinned.dataset is scenario.dataset and before.statistic.expression == now.statistic.expression
    for place, name, each, found in zip(
        st.columns(2), ("Pinned", "Now"), (pinned, scenario), (before, now), strict=True
    ):
        with place:
            show.verdict(found, f"{found.statistic.label}. {each.dataset.title}; {each.title}.", name)
            if not comparable:
                show.check(found, share=0.3)
    if comparable:
        show.plot(plots.side_by_side, {"Pinned": before, "Now": now}, share=0.58, height=290)


def gallery(scenario: Scenario, query: Query, share: float = 1.0) -> None:
    offers, columns = scenario.plots(), scenario.columns
    key = query.text("plot") if query.text("plot") in offers else next(iter(offers))
    offer, needs_groups = offers[key], key in ("groups", "statistic") and bool(columns.groups)
    split = query.text("split") if query.text("split") in columns.groups else columns.by * needs_groups
    wishes = (query.text("second"), "sd" * (scenario.statistic.key != "sd"), "mean")
    second = next(wish for wish in wishes if wish in columns.menu)
    with st.container(horizontal=True):
        widgets.menu("Plot", "plot", {name: each.title for name, each in offers.items()}, key, width=290)
        if columns.groups:
            widgets.menu(
                "Split by", "split", widgets.named(columns.groups, "nothing" * (not needs_groups)), split, width=200
            )
        if "x" in offer.takes:
            along = widgets.named(columns.numbers)
            widgets.menu("Along", "along", along, columns.x, changes=lambda name: {"x": name}, width=200)
        if "second" in offer.takes:
            widgets.menu(
                "Second statistic",
                "second",
                {name: each.label for name, each in columns.menu.items()},
                second,
                width=260,
            )
    given = {"x": columns.x, "statistic": scenario.statistic, "second": columns.menu[second]}
    drawn = scenario.figure(offer.plot, by=split, **{name: given[name] for name in offer.takes})
    st.session_state["last_plot"] = offer.title, (drawn, offer.plot.reading), scenario.key
    show.figure(drawn, offer.plot.reading, share, height=380)


def model(scenario: Scenario, query: Query) -> None:
    # Built without the edits, so that a mistyped prior can still be corrected.
    original = next((each.priors for each in scenario.dataset.models if each.key == scenario.choice.key), {})
    built = replace(scenario, choice=replace(scenario.choice, priors=original)).model()
    left, right = st.columns(2, gap="large")
    with left:
        show.heading(f"{built.family.label}: {built.formula}" + f", spread by {built.sigma}" * bool(built.sigma))
        latex, key = equations(built)
        st.latex(latex)
        show.small(key)
        _priors(built.priors, edited_priors(query))
    with right:
        if scenario.source == "prior":
            widgets.action("Back to the posterior", {"source": None})
        else:
            widgets.action("Check the priors alone", {"source": "prior"}, help=GLOSSARY["prior predictive"])
        result(scenario, 0.5)


def _priors(priors: dict[str, Prior], edits: dict[str, str]) -> None:
    def edited(name: str, text: str) -> dict[str, str]:
        return {"priors": json.dumps({key: value for key, value in (edits | {name: text.strip()}).items() if value})}

    show.heading("Priors")
    names = list(priors)[-MOST_EDITABLE:]
    for name, place in zip(names, show.in_pairs(len(names)), strict=True):
        with place:
            forms = f"One of: {', '.join(prior_forms(priors[name].domain))}."
            text = edits.get(name, str(priors[name]))
            widgets.text(show.plain(name), f"prior {name}", text, changes=partial(edited, name), help=forms)
    show.small(
        GLOSSARY["centre"] * ("centre" in names),
        f"The last {len(names)} of {len(priors)} priors." * (len(names) < len(priors)),
    )
    if edits:
        widgets.action("Restore the priors", {"priors": None}, icon=":material/undo:")


def mixing(scenario: Scenario) -> None:
    """The traces, and what slow mixing does to p."""
    settings = scenario.sampling
    controls.offer_longer_run(settings, scenario.fit().diagnostics.problems)
    show.plot(plots.sampler.traces, scenario.fit(), height=180 if state.projecting() else None)
    runs = {settings.move: scenario}
    if settings.move == "stretch":
        runs["hamiltonian"] = replace(scenario, sampling=Sampling(settings.draws, settings.seed))
    checks = {f"{MOVES[move]}: {run.check().p_text}": run.check() for move, run in runs.items()}
    show.plot(plots.sampler.p_by_walker, checks, height=110 + 40 * len(runs))


def move_switch(scenario: Scenario) -> None:
    widgets.buttons("Move", "move", MOVES, scenario.sampling.move, ["budget"], label_visibility="collapsed")


def estimates(fit: Fit) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show.plot(plots.sampler.parameters, fit)
    with right:
        st.html(markup.frame(fit.summary().drop(columns="median"), 12))
        show.small(f"R-hat: {GLOSSARY['R-hat']} ESS: {GLOSSARY['effective sample size']}")


def sampler(scenario: Scenario, query: Query) -> None:
    scenario = replace(scenario, source="posterior")
    with st.container(horizontal=True, vertical_alignment="center"):
        move_switch(scenario)
        show.lead(scenario.fit().diagnostics.figures)
    mixing(scenario)
    estimates(scenario.fit())
