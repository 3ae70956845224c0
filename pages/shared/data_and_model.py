"""What a lesson or a case is about: its rows, its columns and its model. The data's story would give the answer."""

import streamlit as st

from pages.shared import show
from ppc_core.export import markup
from ppc_core.export.document import bullets
from ppc_core.export.markup import Html, tag
from ppc_core.formatting import sentences
from ppc_core.lessons.glossary import meaning_of
from ppc_core.models.equations import equations
from ppc_core.models.families import FAMILIES
from ppc_core.scenarios.froc import FrocScenario
from ppc_core.scenarios.regression import Scenario

FIRST_ROWS = 5


def _columns(scenario: Scenario, names: list[str]) -> Html:
    items = (tag("li", tag("code", name), " ", meaning_of(scenario.dataset, name)) for name in names)
    return tag("ul", *items, kind="columns")


def of_regression(scenario: Scenario, every_column: bool = False) -> None:
    """Unless `every_column` is wanted, those that the model does not use are folded away."""
    dataset, choice, model = scenario.dataset, scenario.choice, scenario.sample.model(scenario.choice)
    table = dataset.rows(scenario.n, scenario.dial, scenario.sampling.seed, scenario.sample.is_in_order(choice))
    used = [name for name in dict.fromkeys(choice.names) if name in table]
    others = [name for name in table if name not in used]
    # A simulated example's title names its flaw.
    rows = f"{scenario.n:,} simulated observations." if dataset.truth else f"{dataset.title}: {scenario.rows}"
    left, right = show.columns([1, 1])
    with left:
        st.html(
            tag(
                "div",
                tag("p", tag("strong", "Data. "), dataset.story if every_column else rows),
                _columns(scenario, used + others if every_column else used),
                kind="about",
            )
        )
    with right:
        family = ", ".join([f"{FAMILIES[choice.family].label} family", *choice.details])
        st.html(tag("p", tag("strong", "Model. "), tag("code", choice.formula), f" {family}.", kind="about"))
        with st.expander("Equations, priors and the first rows", type="compact"):
            latex, key = equations(model)
            st.latex(latex)
            show.small(key, essential=True)
            st.html(tag("div", bullets(model.describe()[1:]), kind="about"))
            st.html(markup.frame(table[used + others][:FIRST_ROWS].reset_index(drop=True)))
            if others and not every_column:
                st.html(tag("div", _columns(scenario, others), kind="about"))
            show.small(dataset.credit, essential=True)


def of_study(scenario: FrocScenario) -> None:
    example = scenario.simulation.example
    st.html(tag("p", tag("strong", "Data. "), sentences(f"{example.title}:", scenario.size), kind="about"))
    with st.expander("The model and its priors", type="compact"):
        st.html(tag("div", bullets(scenario.fit().model.describe()), kind="about"))
        show.small(example.credit, essential=True)
