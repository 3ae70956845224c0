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

FEW_CATEGORIES = 12  # whole numbers with more values are not offered as categories


def suitable_families(formula: Formula, table: pd.DataFrame) -> list[str]:
    """Those that can give the outcome's values, as it was observed. All of them, if it cannot be read."""
    try:
        with np.errstate(all="ignore"):
            value = Scope(plain_table(table.filter(formula.outcome.names()))).value(formula.outcome)
    except InputError:
        return list(FAMILIES)
    if isinstance(value, Categories):
        supports = {Support.BINARY} if len(value.levels) == 2 else {Support.ORDINAL, Support.CATEGORICAL}
        return [name for name, family in FAMILIES.items() if family.support in supports]
    values = np.asarray(value, dtype=float)
    values = values[np.isfinite(values)]
    if not len(values):
        return list(FAMILIES)
    supports, has_zeros = _supports(values), not values.all()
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
