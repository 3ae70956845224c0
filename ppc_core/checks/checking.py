"""Statistics of every replicate, in one pass."""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.checks.expressions import DataColumns, DataSets, uses_outcome, uses_parameters
from ppc_core.checks.result import Check
from ppc_core.checks.statistics import Statistic, StatisticLike, as_statistic, suitable_statistics
from ppc_core.errors import InputError
from ppc_core.language.syntax import parse
from ppc_core.replicates import Progress, Replicates


def check(replicates: Replicates, statistic: StatisticLike, progress: Progress | None = None) -> Check:
    """Compare a statistic of the data with its replicated values. It is text, or a function of one data set."""
    found = check_all(replicates, [statistic], progress=progress)
    if not found:
        raise InputError(
            f"{as_statistic(statistic).label} is undefined or infinite on the observed data. Look for an empty "
            "subset, a missing value, a division by zero or a number too large."
        )
    return found[0]


def check_all(
    replicates: Replicates,
    statistics: Iterable[StatisticLike] | None = None,
    rows: Array | None = None,
    progress: Progress | None = None,
) -> list[Check]:
    """Check several statistics, by default all that suit the data, on all observations or on `rows`.

    Those that are undefined on the observed data are left out.
    """
    if not isinstance(replicates, Replicates):
        raise InputError(f"A check needs replicates, such as fit.replicate(), not a {type(replicates).__name__}.")
    if statistics is None:
        statistics = suitable_statistics(replicates.design, replicates.y).values()
    chosen = map(as_statistic, [statistics] if isinstance(statistics, str) else statistics)
    columns, y = DataColumns(replicates, rows), replicates.y[None]
    with np.errstate(all="ignore"):
        nearby = _nearby_data(columns)
        at_data = {statistic: _evaluate(statistic, nearby) for statistic in chosen}
        at_data = {key: values for key, values in at_data.items() if np.isfinite(values[0]) or _is_discrepancy(key)}
        replicated = {statistic: np.empty(replicates.draws) for statistic in at_data}
        realised = {statistic: np.empty(replicates.draws) for statistic in at_data if _is_discrepancy(statistic)}
        for chunk in replicates.chunks() if at_data else ():
            draws, predictive = range(replicates.draws)[chunk.draws], cache(partial(replicates.predictive, chunk.draws))
            for results, values in ((replicated, chunk.y_rep), (realised, y)):
                scope = DataSets(columns, values, draws, predictive)
                for statistic, result in results.items():
                    result[chunk.draws] = _evaluate(statistic, scope)
            if progress:
                progress(draws.stop / replicates.draws, "Checking replicates")
    design = replicates.design
    return [
        Check(
            statistic,
            realised.get(statistic, float(values[0])),
            replicated[statistic],
            replicates.chains,
            replicates.converged,
            noise=0 if statistic in realised else _rounding_noise(values),
            units=design.units.get(design.name, "") if statistic.has_units else "",
            fitted=replicates.source == "posterior" and rows is None and statistic.matched in design.matched,
            source=replicates.source,
        )
        for statistic, values in at_data.items()
        if statistic not in realised or not np.isnan(realised[statistic]).all()
    ]


def check_table(checks: Iterable[Check]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "statistic": found.statistic.label,
            "expression": found.statistic.expression,
            "observed": found.typical_observed,
            "replicated 5%": found.interval[0],
            "replicated 95%": found.interval[1],
            "p_value": found.p_value,
            "mcse": found.mcse,
            "replicates": found.defined,
            "verdict": found.verdict,
            "label": found.label,
            "source": found.source,
        }
        for found in checks
    )


def _is_discrepancy(statistic: Statistic) -> bool:
    return not statistic.function and uses_parameters(parse(statistic.expression))


def _evaluate(statistic: Statistic, scope: DataSets) -> Array:
    if statistic.function:
        # Copies keep a function that sorts in place from changing the replicates.
        values = np.array([statistic.function(y.copy()) for y in scope.columns.restrict(scope.y)], dtype=float)
        if values.size != len(values):
            raise InputError(f"The function {statistic.label} must return one number for a data set.")
        return values.ravel()
    tree = parse(statistic.expression)
    values = scope.statistic(tree)
    if not uses_outcome(tree, scope.columns.outcome):
        raise InputError(f"{tree.source} does not use the outcome, y, so no replicate could change it.")
    return values


def _nearby_data(columns: DataColumns) -> DataSets:
    """The observed data, then the same nudged by rounding's size, and by a million times that."""
    replicates = columns.replicates
    nudges = np.array([[0], [1e-14], [1e-8]]) * np.random.default_rng(0).standard_normal(len(replicates.y))
    return DataSets(columns, replicates.y * (1 + nudges), [0, 0, 0], lambda: replicates.predictive(slice(1)))


def _rounding_noise(values: Array) -> float:
    """How far the small nudge moved the statistic. A jump, as in mean(y == 3), is no rounding: both nudges cause it."""
    with np.errstate(invalid="ignore"):
        small, large = np.abs(values[1:] - values[0])
    return float(small) if small < large / 1000 else 0.0
