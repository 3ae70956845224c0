"""How much of a statistic is rounding error, found by nudging the data."""

from typing import Any

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.expressions import DataColumns, DataSets

LAST_DIGITS, MIDDLE_DIGITS = 1e-14, 1e-8  # relative nudges
SHAKE = 0.3  # sds
TRIES = 3
# The rows of `nearby_data`.
OBSERVED, NUDGED, PUSHED = 0, 1, 2
SHAKEN, SHAKEN_AND_NUDGED = slice(3, 3 + TRIES), slice(3 + TRIES, 3 + 2 * TRIES)


def nearby_data(columns: DataColumns) -> DataSets:
    """The observed data, and versions of it on which to evaluate a statistic for the functions below."""
    replicates, rng = columns.replicates, np.random.default_rng(0)
    y = replicates.y
    nudged = y * (1 + np.array([[0], [LAST_DIGITS], [MIDDLE_DIGITS]]) * rng.standard_normal(len(y)))
    shaken = y + SHAKE * y.std() * rng.random((TRIES, len(y)))
    datasets = np.vstack([nudged, shaken, shaken * (1 + LAST_DIGITS * rng.standard_normal(shaken.shape))])
    if replicates.design.kind.has_categories:  # codes between them would name none
        datasets[:] = y
    return DataSets(columns, datasets, [0] * len(datasets), lambda: replicates.predictive(slice(1)))


def rounding_noise(values: Array) -> float:
    """How far the small nudge moved the statistic. A jump, as in mean(y == 3), is no rounding: both nudges cause it."""
    with np.errstate(invalid="ignore"):
        small, large = np.abs(values[[NUDGED, PUSHED]] - values[OBSERVED])
    return float(small) if small < large / 1000 else 0.0


def is_only_rounding(values: Array) -> bool:
    """Whether the statistic is constant but for rounding, as sum(center(y)) is: nudges move it as far as shakes do."""
    with np.errstate(invalid="ignore"):
        by_nudges = np.abs(values[SHAKEN_AND_NUDGED] - values[SHAKEN]).max()
        return bool(0 < by_nudges < np.inf and np.ptp(values) < 100 * by_nudges)


def without_rounding(found: Any, values: Array) -> Any:
    """Such a statistic's one true value, in place of each that was `found`."""
    is_zero = abs(values[OBSERVED]) < 100 * np.ptp(values)
    return 0 * found + (0.0 if is_zero else float(values[OBSERVED]))
