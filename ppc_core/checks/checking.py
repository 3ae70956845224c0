"""Statistics of every replicate, in one pass."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from ppc_core.arrays import Array
from ppc_core.checks.expressions import DataColumns, DataSets, uses_parameters
from ppc_core.checks.menu import Statistic
from ppc_core.checks.result import Check
from ppc_core.checks.rounding import is_only_rounding, nearby_data, rounding_noise, without_rounding
from ppc_core.checks.statistics import StatisticLike, as_statistic, as_statistics, suitable_statistics
from ppc_core.errors import InputError, require
from ppc_core.formatting import number, with_units
from ppc_core.language.syntax import parse
from ppc_core.replicates import Chunk, ModelReplicates, Replicates
from ppc_core.threads import one_blas_thread

MOST_TWINS, FEWEST_TWINS, TWIN_CELLS = 600, 250, 3_000_000  # a correlation has an error of 0.03 to 0.05
PRIOR_CELLS = 200_000
Values = dict[Statistic, Array]


def check(replicates: Replicates, statistic: StatisticLike) -> Check:
    """Compare a statistic of the data with its replicated values. It is text, or a function of one data set."""
    return require_defined(check_all(replicates, [statistic]), statistic)


def require_defined(found: list[Check], statistic: StatisticLike) -> Check:
    """The one check that was asked for."""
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
) -> list[Check]:
    """Check several statistics, by default all that suit the data, on all observations or on `rows`.

    Those that are undefined on the observed data are left out.
    """
    checks = compare_all(replicates, statistics, rows)
    if replicates.source == "prior":
        overview = _prior_overview(replicates)
        return [replace(found, prior_overview=overview) for found in checks]
    if isinstance(replicates, ModelReplicates) and replicates.source == "posterior":
        middling = [found for found in checks if found.is_middling]
        absorbed = _absorbed(replicates, middling, rows)
        return [replace(found, absorbed=absorbed.get(found.statistic, np.nan)) for found in checks]
    return checks


def compare_all(
    replicates: Replicates,
    statistics: Iterable[StatisticLike] | None = None,
    rows: Array | None = None,
) -> list[Check]:
    """Like `check_all`, for callers that need only the p-values."""
    require(replicates, Replicates, "A check needs replicates, such as fit.replicate()")
    if statistics is None:
        statistics = suitable_statistics(replicates.design, replicates.y).values()
    return compare_within(replicates, as_statistics(statistics), [rows])[0]


def compare_within(
    replicates: Replicates, statistics: Sequence[Statistic], groups: Sequence[Array | None]
) -> list[list[Check]]:
    """`compare_all` on the rows of each group, in one pass over the replicates."""
    at_data = [on_the_data(replicates, statistics, rows) for rows in groups]
    wanted = {DataColumns(replicates, rows): list(each) for rows, each in zip(groups, at_data, strict=True)}
    results = _over_replicates(replicates, wanted)
    return [_checks(replicates, each, *found) for each, found in zip(at_data, results, strict=True)]


def on_the_data(replicates: Replicates, statistics: Sequence[Statistic], rows: Array | None) -> Values:
    """Those that are defined, on the observed data and on data within rounding of them."""
    with one_blas_thread(), np.errstate(all="ignore"):
        nearby = nearby_data(DataColumns(replicates, rows))
        at_data = {statistic: _evaluate(statistic, nearby) for statistic in statistics}
    return {key: values for key, values in at_data.items() if np.isfinite(values[0]) or _is_discrepancy(key)}


def _checks(replicates: Replicates, at_data: Values, replicated: Values, realised: Values) -> list[Check]:
    design, checks = replicates.design, []
    for statistic, values in at_data.items():
        observed, noise = (
            realised.get(statistic, float(values[0])),
            0 if statistic in realised else rounding_noise(values),
        )
        if np.isnan(observed).all():
            continue
        if is_only_rounding(values):
            observed, replicated[statistic] = (
                without_rounding(each, values) for each in (observed, replicated[statistic])
            )
        units = design.units.get(design.name, "") if statistic.has_units else ""
        settings = replicates.chains, replicates.converged, noise, units, replicates.source
        checks.append(Check(statistic, observed, replicated[statistic], *settings))
    return checks


def _over_replicates(
    replicates: Replicates, wanted: Mapping[DataColumns, list[Statistic]]
) -> list[tuple[Values, Values]]:
    """For each set of rows: each statistic of every replicate, and each discrepancy of the data under every draw."""
    replicated = [{each: np.empty(replicates.draws) for each in own} for own in wanted.values()]
    realised = [{each: np.empty(replicates.draws) for each in own if _is_discrepancy(each)} for own in wanted.values()]

    def evaluate(chunk: Chunk) -> None:
        draws, predictive = range(replicates.draws)[chunk.draws], cache(partial(replicates.predictive, chunk.draws))
        for by_rows, values in ((replicated, chunk.y_rep), (realised, replicates.y[None])):
            known_terms: dict[str, Array] = {}
            for columns, results in zip(wanted, by_rows, strict=True):
                scope = DataSets(columns, values, draws, predictive, known_terms)
                with np.errstate(all="ignore"):
                    for statistic, result in results.items():
                        result[chunk.draws] = _evaluate(statistic, scope)

    if any(replicated):
        has_functions = any(statistic.function for own in replicated for statistic in own)
        replicates.for_each_chunk(evaluate, "Checking replicates", is_thread_safe=not has_functions)
    return list(zip(replicated, realised, strict=True))


def _absorbed(replicates: ModelReplicates, checks: list[Check], rows: Array | None) -> dict[Statistic, float]:
    """How much of each statistic the fit absorbs: its rank correlation between two replicates of one parameter draw
    (Robins, van der Vaart and Ventura 2000). It is near ½ for a feature that the model is fitted to."""
    if not checks:
        return {}
    count = int(np.clip(TWIN_CELLS // len(replicates.y), FEWEST_TWINS, MOST_TWINS))
    draws = np.linspace(0, replicates.draws - 1, min(count, replicates.draws)).astype(int)
    again = replicates.twins(draws)
    ((twins, _),) = _over_replicates(again, {DataColumns(again, rows): [found.statistic for found in checks]})
    absorbed = {}
    for found in checks:
        observed = np.broadcast_to(found.observed, replicates.draws)[draws]
        with np.errstate(all="ignore"):
            pairs = np.array([found.replicated[draws], twins[found.statistic]]) - observed
            ranks = rankdata(pairs[:, ~np.isnan(pairs).any(axis=0)], axis=1)
            absorbed[found.statistic] = float(np.corrcoef(ranks)[0, 1]) if ranks.shape[1] > count / 10 else np.nan
    return absorbed


def _prior_overview(replicates: Replicates) -> str:
    """The single values that the priors allow, beside the data's. The data's own bounds say what is impossible."""
    y, design = replicates.y, replicates.design
    if design.kind.has_categories:
        return ""
    values = replicates.subset(max(1, PRIOR_CELLS // len(y)))
    low, high = np.nanquantile(values, [0.05, 0.95], method="nearest")
    allowed, seen = (
        with_units(f"{number(first)} to {number(last)}", design.units.get(design.name, ""))
        for first, last in ((low, high), (y.min(), y.max()))
    )
    overview = f"90% of single simulated values lie from {allowed}, while the data run from {seen}."
    if y.min() < 0:
        return overview
    if y.max() <= 1:
        impossible, where = (values < 0) | (values > 1), "outside 0 to 1"
    else:
        impossible, where = values < 0, "below 0"
    share = np.mean(impossible)
    return f"{overview} {share:.0%} of the simulated values are impossible ({where})."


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
    scope.columns.require_meaning(tree)
    values = scope.statistic(tree)
    if not scope.columns.uses_outcome(tree):
        raise InputError(f"{tree.source} does not use the outcome, y, so no replicate could change it.")
    return values
