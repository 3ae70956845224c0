"""Which families suit an outcome."""

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories, plain_table
from ppc_core.language.evaluation import Scope
from ppc_core.models.families import FAMILIES
from ppc_core.models.family import Role
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.support import Support

LEAST_MEASUREMENT = 5  # whole numbers that all reach this, such as heights, are taken as measurements
FEW_CATEGORIES = 12  # whole numbers with more values are not offered as categories


def suitable_families(formula: Formula, table: pd.DataFrame) -> list[str]:
    """Those that can give the outcome's values, as it was observed. All of them, if it cannot be read."""
    value = _outcome(formula, table)
    if value is None:
        return list(FAMILIES)
    if isinstance(value, Categories):
        supports = {Support.BINARY} if len(value.levels) == 2 else {Support.ORDINAL, Support.CATEGORICAL}
        return [name for name, family in FAMILIES.items() if family.support in supports]
    supports, has_zeros = _supports(value), not value.all()
    is_cut = formula.censoring or formula.lower or formula.upper
    return [
        name
        for name, family in FAMILIES.items()
        if family.support in supports
        and (family.has_trials or not formula.trials)
        and (has_zeros or not family.has(Role.ZERO_SHARE))
        and (family.has_tail or not is_cut)
        and (family.takes_known_errors or not formula.standard_errors)
    ]


def suggested_family(formula: Formula, table: pd.DataFrame) -> str:
    """The simplest for the outcome, as it was observed; or nothing, if it cannot be read."""
    value = _outcome(formula, table)
    if value is None:
        return ""
    if isinstance(value, Categories):
        return "bernoulli" if len(value.levels) == 2 else "cumulative" if value.is_ordered else "categorical"
    if formula.trials:
        return "binomial"
    if formula.censoring and value.min() > 0:
        return "weibull"
    if formula.censoring or formula.standard_errors:
        return "normal"
    support = Support.of(value)
    if support is Support.BINARY:
        return "bernoulli"
    return "poisson" if support is Support.COUNT and value.min() < LEAST_MEASUREMENT else "normal"


def _outcome(formula: Formula, table: pd.DataFrame) -> Array | Categories | None:
    """Its labels, or its finite numbers."""
    try:
        with np.errstate(all="ignore"):
            scope = Scope(plain_table(table.filter(formula.outcome.names())))
            if isinstance(value := scope.value(formula.outcome), Categories):
                return value
            values = scope.numbers(formula.outcome)
    except InputError:
        return None
    return values[np.isfinite(values)] if np.isfinite(values).any() else None


def _supports(values: Array) -> set[Support]:
    is_whole, distinct = not (values % 1).any(), len(np.unique(values))
    is_binary = np.isin(values, (0, 1)).all()
    holds = {
        Support.REAL: True,
        Support.POSITIVE: values.min() > 0,
        Support.NON_NEGATIVE: values.min() == 0 and not is_binary,
        Support.PROPORTION: values.min() > 0 and values.max() < 1,
        Support.COUNT: is_whole and values.min() >= 0,
        Support.BINARY: is_binary,
        Support.ORDINAL: not is_binary and distinct <= min(FEW_CATEGORIES, len(values) / 3),
        Support.CATEGORICAL: not is_binary and is_whole and distinct <= min(FEW_CATEGORIES, len(values) / 3),
    }
    return {support for support, is_possible in holds.items() if is_possible}
