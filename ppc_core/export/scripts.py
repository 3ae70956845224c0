"""Python scripts that reproduce a screen's numbers. Users' text enters them only as quoted strings."""

import textwrap
from collections.abc import Iterable, Sequence

from ppc_core.checks.menu import Statistic
from ppc_core.examples.dataset import ModelChoice
from ppc_core.models.terms.coefficients import INTERCEPT_NOTE
from ppc_core.scenarios.regression import Scenario

PRINTED = ["statistic", "observed", "p_value", "label"]
IMPORT = "import ppc_core as ppc\n"


def _data(scenario: Scenario) -> str:
    dataset, n, seed = scenario.dataset, scenario.n, scenario.sampling.seed
    if not dataset.code:
        if scenario.sample.is_in_order(scenario.choice) and not dataset.ordered:
            return f"data = ppc.example({dataset.key!r})[:{n}]"
        dial = f", dial={scenario.dial}" if dataset.truth else ""
        return f"data = ppc.example({dataset.key!r}, n={n}{dial}, seed={seed})"
    if n == dataset.largest_n:
        return dataset.code
    smaller = (
        f"data[:{n}]"
        if scenario.sample.is_in_order(scenario.choice)
        else f"ppc.subsample(data, {n}, {seed}, {dataset.kept_usable!r})"
    )
    return f"{dataset.code}\ndata = {smaller}"


def _arguments(scenario: Scenario, choice: ModelChoice) -> str:
    options = choice.options | {"priors": scenario.sample.priors_in_use(choice)}
    return f"{choice.formula!r}, data" + "".join(f", {name}={value!r}" for name, value in options.items() if value)


def _model(scenario: Scenario) -> str:
    only = ", only=shared" if scenario.shared_by else ""
    lines, model = [f"model = ppc.Regression({_arguments(scenario, scenario.choice)}{only})"], scenario.model()
    if INTERCEPT_NOTE in model.notes():
        lines[:0] = [f"# {part}" for part in textwrap.wrap(INTERCEPT_NOTE, 100)]
    if model.left_out:
        lines.append("print(model.note)  # model.left_out has the full list")
    return "\n".join(lines)


def _table(statistics: Iterable[Statistic]) -> str:
    expressions = dict.fromkeys(entry.expression for entry in statistics)
    return "statistics = [\n" + "".join(f"    {expression!r},\n" for expression in expressions) + "]"


def _printed(replicates: str) -> str:
    """Left to itself, pandas would hide the middle columns."""
    return f"print(ppc.check_table(ppc.check_all({replicates}, statistics)).to_string(columns={PRINTED!r}))"


def check_script(scenario: Scenario, with_diagnosis: bool = False) -> str:
    lines, sampling = [IMPORT, _data(scenario)], scenario.sampling
    if scenario.fitted:
        new_groups = "new_groups=True" if scenario.source == "new_groups" and scenario.model().groups else ""
        lines += [_model(scenario), f"fit = {sampling.code}", f"replicates = fit.replicate({new_groups})"]
    elif not scenario.dataset.imported:
        lines += [_model(scenario), f"replicates = ppc.prior_predictive(model, {sampling.draws}, {sampling.seed})"]
    lines += [f"check = ppc.check(replicates, {scenario.statistic.expression!r})", "print(check)", ""]
    if with_diagnosis:
        lines += [f"print(ppc.diagnose(replicates, ordered={scenario.dataset.ordered}))", ""]
    return "\n".join([*lines, _table(scenario.columns.menu.values()), _printed("replicates"), ""])


def comparison_script(scenarios: Sequence[Scenario]) -> str:
    lines = [IMPORT, _data(scenarios[0])]
    for at, choice in enumerate(scenarios[0].shared_by):
        used = f"ppc.Regression({_arguments(scenarios[0], choice)}).used"
        lines.append(f"shared &= {used}" if at else f"shared = {used}  # the rows that all models can use")
    lines.append("fits = {}")
    for scenario in scenarios:
        lines += [_model(scenario), f"fits[{scenario.choice.label!r}] = {scenario.sampling.code}"]
    statistics = (entry for scenario in scenarios for entry in scenario.columns.menu.values())
    lines += ["", _table(statistics), "for name, fit in fits.items():", "    print(name)"]
    lines += [f"    {_printed('fit.replicate()')}", "print(ppc.compare(fits).to_string())", ""]
    return "\n".join(lines)
