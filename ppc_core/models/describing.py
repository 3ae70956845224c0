"""What checks, plots and readers need to know about a regression's data."""

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import listing
from ppc_core.language.evaluation import FACTOR
from ppc_core.models.censoring import LEFT, RIGHT
from ppc_core.models.design import Design, Rule
from ppc_core.models.family import Family
from ppc_core.models.formulas.columns import Columns, group_label, label
from ppc_core.models.formulas.frame import ModelFrame
from ppc_core.models.formulas.lags import earlier_rows
from ppc_core.models.outcome import Outcome
from ppc_core.models.restating import Restatement, restated_columns
from ppc_core.models.series import Past, PastColumn
from ppc_core.models.support import Support

MOSTLY = 0.7


def regression_design(frame: ModelFrame, family: Family, y: Outcome, past: Past | None) -> Design:
    """Checks must not take the observed outcome, in any form, for a fixed column."""
    formula = frame.formula
    outcome, *in_outcome = formula.outcome.names()
    others = frame.data.drop(columns=outcome).reset_index(drop=True)
    trials = y.trials if family.has_trials else None
    restated: dict[str, Rule | None] = {}
    restated |= restated_columns(y.values, others, [*frame.columns, *in_outcome, *frame.lags], trials)
    restated |= dict.fromkeys(frame.shifted)
    if formula.failures and formula.failures.is_name:
        restated[formula.failures.value] = Restatement(y.trials, -1)
    elif formula.failures and outcome not in formula.failures.names():
        restated |= dict.fromkeys(formula.failures.names())
    if formula.censoring:
        restated |= {name: None for name in formula.censoring.names() if name not in frame.predictors}
    if past:
        restated |= {name: PastColumn(past, name) for name in past.columns}
    groupings = [grouping for right in frame.right_sides for grouping in right.groupings]
    groups, columns = {group_label(each): each.factors for each in groupings}, Columns(others)
    for name, factors in groups.items():
        if name not in others:
            others[name] = columns.groups(factors).as_column()
    # A factor that is only ever nested, such as the cask within a batch, makes no groups by itself.
    inner = {name for each in groupings for factor in each.factors[1:] for name in factor.names()} - set(groups)
    predictors = [name for name in (*frame.predictors, *groups) if name in others and name not in inner]
    return Design(
        others,
        outcome if formula.outcome.is_call(*FACTOR) else label(formula.outcome),
        kind=family.support,
        predictors=tuple(dict.fromkeys(predictors)),
        groups=tuple(groups),
        trials=trials,
        restated=restated,
        levels=y.levels,
        censoring=y.censoring,
        is_curved=formula.predictors.is_curved,
        is_truncated=y.lower is not None or y.upper is not None,
        series=_series(frame) if past else None,
    )


def _series(frame: ModelFrame) -> Array:
    """For each row, the one before it in its series, or −1."""
    earlier = frame.autoregression()
    if earlier is not None:
        return earlier[0]
    lag = next(iter(frame.past.values()))
    return earlier_rows(lag.series[frame.in_table], 1 if lag.steps > 0 else -1)


def outcome_notes(name: str, family: Family, y: Outcome) -> list[str]:
    if family.support is Support.BINARY and y.levels:
        return [f"{name} counts as 1 where it is “{y.levels[1]}”."]
    is_own_code = y.levels == tuple(str(code + 1) for code in range(len(y.levels)))
    if family.support is Support.ORDINAL and not is_own_code:
        return [f"{name} is coded 1 to {len(y.levels)}, in the order {listing(y.levels)}."]
    if family.support is Support.CATEGORICAL:
        return [f"Coefficients compare each category with “{y.levels[0]}”."]
    if y.censored is None:
        return []
    doubt = (
        " That is most of them: 1 must mark the censored rows, not the events."
        if np.mean(y.censored != 0) > MOSTLY
        else ""
    )
    counts = {side: np.sum(y.censored == code) for side, code in (("left", LEFT), ("right", RIGHT))}
    sides = " and ".join(f"{count:,} on the {side}" for side, count in counts.items() if count)
    includes = " A censored count includes its limit." if family.support.is_discrete else ""
    return [f"Of {len(y.values):,} values, censoring cuts {sides}; replicates are censored alike.{includes}{doubt}"]
