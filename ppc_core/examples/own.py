"""The user's own data as a data set like the bundled ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ppc_core.examples.dataset import Dataset, ModelChoice
from ppc_core.language.categories import holds_numbers
from ppc_core.language.syntax import quote_name
from ppc_core.models.families import FAMILIES
from ppc_core.models.formula import Formula
from ppc_core.models.regression import Regression
from ppc_core.replicates import Replicates, outcome_kind

OWN = "upload"
STORY = "Your own data. They stay in this session's memory, and links do not carry them."
RELATIVES = {"real": ("real",), "positive": ("real", "positive"), "count": ("count",), "binary": ("binary",)}


def suggest_family(outcome: pd.Series, has_trials: bool = False) -> str:
    """The simplest family for such values. Whole numbers far from 0, such as heights, are taken as measurements."""
    if has_trials:
        return "binomial"
    if not holds_numbers(outcome):
        return "bernoulli"
    values = outcome.dropna().to_numpy(float)
    kind = outcome_kind(values)
    return "bernoulli" if kind == "binary" else "poisson" if kind == "count" and np.min(values) < 5 else "normal"


def write_formula(outcome: str, predictors: Sequence[str], group: str = "", trials: str = "") -> str:
    left = quote_name(outcome) + f" | trials({quote_name(trials)})" * bool(trials)
    terms = [*map(quote_name, predictors), *[f"(1 | {quote_name(group)})"] * bool(group)]
    return f"{left} ~ {' + '.join(terms) or 1}"


def own_dataset(name: str, table: pd.DataFrame, choice: ModelChoice, ordered: bool, code: str) -> Dataset:
    """The chosen model first, then the other families that suit the outcome, to compare and to suggest."""
    model = Regression(choice.formula, table, choice.family, choice.sigma)
    family, parsed = model.family, Formula.parse(choice.formula)
    kind = family.kind if model.design.discrete else "positive" if (model.y > 0).all() else "real"
    models = [
        ModelChoice(other.name, other.label, choice.formula, other.name, choice.sigma * other.has_spread)
        for other in sorted(FAMILIES.values(), key=lambda other: other is not family)
        if other.kind in RELATIVES[kind] and other.has_trials == family.has_trials
        if not parsed.standard_errors or other.kind == "real"
    ]
    if family.has_spread and not choice.sigma and not parsed.standard_errors:
        for predictor in [name for name in model.design.predictors if name not in model.design.groups][:1]:
            label = f"{family.label}, spread by {predictor}"
            models.append(replace(models[0], key="spread", label=label, sigma=quote_name(predictor)))
    return Dataset(OWN, f"Yours: {name}", STORY, "", tuple(models), table, ordered=ordered, code=code)


def imported_dataset(name: str, replicates: Replicates, ordered: bool, code: str) -> Dataset:
    story = "Replicates from another program, taken as they are: check there that its sampler converged."
    models = (ModelChoice("imported", "Fitted elsewhere", "y ~ 1"),)
    table = replicates.design.data
    return Dataset(OWN, f"Yours: {name}", story, "", models, table, imported=replicates, ordered=ordered, code=code)
