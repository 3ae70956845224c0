"""The left side of a formula as checked values, and the family as it applies to them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError, listing
from ppc_core.language.categories import Categories
from ppc_core.language.evaluation import FACTOR, unknown
from ppc_core.language.syntax import Node, quote_text
from ppc_core.limits import MAX_CATEGORIES
from ppc_core.models.censoring import LEFT, RIGHT, Censoring
from ppc_core.models.distribution import TINY
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Family
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.outcome import Outcome
from ppc_core.models.support import Support
from ppc_core.models.wrappers import Censored, Relinked, Truncated

CENSORING_WORDS = {"left": LEFT, "none": 0, "right": RIGHT, "false": 0, "true": RIGHT, "no": 0, "yes": RIGHT}
NUMBERED = re.compile(r"\s*(-?\d+(?:\.\d+)?)")  # a label such as "1 = poor"
SHOWN_LEVELS = 5


def read_outcome(formula: Formula, family: Family, columns: Columns) -> Outcome:
    values, levels = _coded(formula.outcome, family, columns)
    if family.has_trials != (formula.trials is not None):
        raise InputError(
            f"The {family.name} family needs the number of trials: write {formula.outcome.source} | trials(n) ~ …"
            if family.has_trials
            else "Only the binomial and beta_binomial families take a number of trials."
        )
    y = Outcome(values, levels=levels)
    if formula.trials:
        y.trials = columns.counts(formula.trials, "trials are whole numbers from 1 up", least=1)
        columns.require(values <= y.trials, formula.outcome, values, "it cannot exceed the number of trials")
    # Equal counts out of known trials or exposures still say something about their rate.
    is_rate = family.has_trials or (family.support is Support.COUNT and formula.predictors.offsets)
    if np.ptp(values) == 0 and not is_rate:
        raise InputError(f"The outcome {label(formula.outcome)} is constant: {values[0]:g} in every row used.")
    if (formula.lower or formula.upper or formula.censoring) and not family.has_tail:
        able = [name for name, each in FAMILIES.items() if each.has_tail]
        raise InputError(f"The {family.name} family takes no cens() or trunc(). These do: {listing(able, len(able))}.")
    y.lower, y.upper = _bounds(formula, family, values, columns)
    if formula.censoring:
        censored = _censored(formula.censoring, columns)
        _require_usable_censoring(y, censored, family)
        if censored.any():
            y.censored, y.censoring = censored, Censoring(values, censored)
    return y


def applied(family: Family, link: str | None, y: Outcome) -> Family:
    """With its link, and with the censoring and truncation of this outcome."""
    links = {each.name: each for each in family.links}
    name = str(link).strip().lower() if link else family.link.name
    if name not in links:
        raise unknown(f"link for the {family.name} family called", name, list(links))
    family = family.for_outcome(y, links[name])
    if family.link != links[name]:
        family = Relinked(family, links[name])
    if y.censoring:
        family = Censored(family)
    return family if y.lower is None and y.upper is None else Truncated(family)


def _coded(variable: Node, family: Family, columns: Columns) -> tuple[Array, tuple[str, ...]]:
    """The values, and their labels if they are codes."""
    values, name = columns.variable(variable), f"the {family.name} family"
    if family.support.has_categories:
        categories = _categories(variable, values, family, columns)
        return categories.codes + 1.0, categories.levels
    if isinstance(values, Categories):
        if family.support is not Support.BINARY or len(values.levels) != 2:
            families = "the bernoulli family" if len(values.levels) == 2 else "the categorical or cumulative family"
            raise InputError(
                f"The outcome {label(variable)} is text ({listing(values.levels, SHOWN_LEVELS)}), but {name} needs "
                f"{'two labels or ' if family.support is Support.BINARY else ''}numbers. Try {families}."
            )
        return values.codes.astype(float), values.levels
    if family.support is Support.COUNT:
        return columns.counts(variable, f"{name} needs whole numbers from 0 up"), ()
    instead = "hurdle_gamma or hurdle_lognormal, which allow zeros" if values.min() == 0 else "the normal family"
    rules = {
        Support.POSITIVE: (values > 0, f"values above 0. Try {instead}"),
        Support.NON_NEGATIVE: (values >= 0, "values from 0 up. Try the normal family"),
        Support.PROPORTION: ((values > 0) & (values < 1), "shares above 0 and below 1. Divide percentages by 100"),
        Support.BINARY: (np.isin(values, (0, 1)), "0 or 1"),
    }
    if family.support in rules:
        holds, rule = rules[family.support]
        columns.require(holds, variable, values, f"{name} needs {rule}")
    return values, ()


def _categories(variable: Node, values: Array | Categories, family: Family, columns: Columns) -> Categories:
    categories = values if isinstance(values, Categories) else columns.categories(variable)
    if len(categories.levels) > MAX_CATEGORIES:
        raise InputError(
            f"{label(variable)} has {len(categories.levels):,} different values; the {family.name} family takes at "
            f"most {MAX_CATEGORIES}. Merge some, or choose a family for numbers."
        )
    if family.support is Support.CATEGORICAL or categories.is_ordered:
        return categories
    if isinstance(values, Categories):
        return _in_own_order(variable, values, columns)
    # Ratings from 1 up keep their numbers as codes, even if one is never given.
    if values.min() >= 1 and not (values % 1).any() and values.max() <= min(2 * len(categories.levels), MAX_CATEGORIES):
        return Categories(values.astype(int) - 1, tuple(str(code + 1) for code in range(int(values.max()))))
    return categories


def _in_own_order(variable: Node, categories: Categories, columns: Columns) -> Categories:
    """The order of the alphabet would put high before low, so labels must bring their own."""
    levels, name = categories.levels, label(variable)
    by_number = {float(found[1]): level for level in levels if (found := NUMBERED.match(level))}
    if len(by_number) == len(levels):
        return categories.in_order([by_number[rank] for rank in sorted(by_number)], name)
    is_categorical = variable.is_name and isinstance(columns.data[variable.value].dtype, pd.CategoricalDtype)
    if len(levels) == 2 or (is_categorical and list(levels) != sorted(levels, key=str.casefold)):
        return categories
    inner = variable.children[0] if variable.is_call(*FACTOR) else variable
    raise InputError(
        f"The labels of {name} have no order yet. Rearrange these, which follow the alphabet, from the lowest to the "
        f"highest: {with_levels(inner.source, levels)} ~ … Or choose the categorical family."
    )


def with_levels(variable: str, levels: Sequence[str]) -> str:
    return f"ordered({variable}, c({', '.join(map(quote_text, levels))}))"


def _bounds(formula: Formula, family: Family, values: Array, columns: Columns) -> list[Array | None]:
    """The lower and the upper. One that the family keeps anyway is left out."""
    bounds: list[Array | None] = []
    for node, sign, side in ((formula.lower, 1, "below"), (formula.upper, -1, "above")):
        if not node:
            bounds.append(None)
            continue
        bound = columns.fixed_numbers(node, "A bound")
        rule = (
            f"trunc() allows nothing {side} {node.source}. To leave such rows out, give a subset (Options, on a page)"
        )
        columns.require(sign * values >= sign * bound, formula.outcome, values, rule)
        if family.support.is_discrete:
            bound = sign * np.ceil(sign * bound)
        if sign > 0 and family.support is not Support.REAL:
            bound = np.maximum(bound, 0 if family.support.is_discrete else TINY)
            if bound.max() <= TINY:
                bounds.append(None)
                continue
        bounds.append(bound[:1] if np.ptp(bound) == 0 else bound)
    lower, upper = bounds
    if lower is not None and upper is not None and (lower == upper).any():
        raise InputError("The bounds of trunc() are equal in some row, which leaves no room for the outcome.")
    return bounds


def _censored(variable: Node, columns: Columns) -> Array:
    rule = "censoring is 1, TRUE or right; -1 or left; and 0, FALSE or none"
    value = columns.scope.value(variable)
    if isinstance(value, Categories):
        codes = CENSORING_WORDS | {str(code): code for code in (LEFT, 0, RIGHT)}
        if odd := [level for level in value.levels if level.strip().lower() not in codes]:
            raise InputError(f"{label(variable)} holds “{odd[0]}”, but {rule}. Or compare: cens(status == 'alive').")
        return np.array([codes[level.strip().lower()] for level in value.levels])[value.codes]
    values = columns.fixed_numbers(variable, "Censoring")
    hint = f"For other codes, write a condition, as in cens({variable.source} == 1)"
    columns.require(np.isin(values, (LEFT, 0, RIGHT)), variable, values, f"{rule}. {hint}")
    return values.astype(int)


def _require_usable_censoring(y: Outcome, censored: Array, family: Family) -> None:
    if censored.all():
        raise InputError("Every row is censored. cens() marks the censored rows, not those whose event was seen.")
    for side, bound in ((LEFT, y.lower), (RIGHT, y.upper)):
        limits = y.values[censored == side]
        if not len(limits):
            continue
        if bound is not None:
            raise InputError("The outcome cannot be both censored and truncated on the same side.")
        has_one_limit = np.ptp(limits) == 0 and (side * y.values[censored != side] < side * limits[0]).all()
        if family.support.is_discrete and not has_one_limit:
            raise InputError(
                "Censored counts need one limit that no exact count reaches, as in “10 or more”. For times in whole "
                "days, choose a continuous family such as weibull."
            )
