"""Columns that only restate the outcome: a copy, its logarithm, the failures, a share, a class cut from it.

Held fixed while the outcome is replicated, such a column would make every model fail.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.language.categories import holds_numbers
from ppc_core.progress import with_progress

FIRST_ROWS = 100  # rule out most columns cheaply
FEWEST_ROWS = 8  # for an order to match the outcome's by more than chance
MOST_PARTNERS = 12
EXACT = 1e-9


@dataclass(frozen=True)
class Restatement:
    """column = offset + factor × y, row by row."""

    offset: Array | float = 0.0
    factor: Array | float = 1.0

    def of(self, y: Array) -> Array:
        return self.offset + self.factor * y


def restated_columns(
    y: Array, data: pd.DataFrame, used: Sequence[str] = (), trials: Array | None = None
) -> dict[str, Restatement | None]:
    """Among the columns that the model has not `used`. An exact one comes with its rule."""
    unused = [name for name in data if name not in used]
    if not unused:
        return {}
    found: dict[str, Restatement | None] = {}
    beginnings = np.array(
        [_numbers(data[name].iloc[:FIRST_ROWS]) for name in with_progress(unused, "Looking at the columns")]
    )
    with np.errstate(all="ignore"):
        for form, partner in _forms(data, used, trials):
            values = form.of(y)
            for name in compress(unused, _may_follow(beginnings, values[:FIRST_ROWS])):
                column = data[name]
                if found.get(name) or (partner and partner not in used and not _is_base(data[partner], column, y)):
                    continue
                exact = _exact(column, form, values)
                # A column that follows the partner alone has nothing to do with the outcome.
                if exact or (_follows(column, values) and not _follows(column, form.of(np.full_like(y, y.mean())))):
                    found[name] = exact
    return found


def _forms(data: pd.DataFrame, used: Sequence[str], trials: Array | None) -> Iterator[tuple[Restatement, str]]:
    """The outcome itself, and its ratio to and difference from a partner column."""
    yield Restatement(), ""
    if trials is not None:
        yield from ((Restatement(0, 1 / trials), ""), (Restatement(trials, -1), ""))
    partners = (name for name in dict.fromkeys([*used, *data]) if name in data and holds_numbers(data[name]))
    for partner in islice(partners, MOST_PARTNERS):
        values = _numbers(data[partner])
        if np.isfinite(values).all():
            yield Restatement(values, -1), partner
            if values.all():
                yield Restatement(0, 1 / values), partner
            if values.all() and partner in used:
                yield Restatement(0, 1 / values**2), partner  # as in a body mass index


def _numbers(column: pd.Series) -> Array:
    if holds_numbers(column):
        return column.to_numpy(float, na_value=np.nan)
    codes = pd.factorize(column)[0]
    return np.where(codes < 0, np.nan, codes)


def _may_follow(columns: Array, values: Array) -> Array:
    """For each column (column, row), whether it passes a quick test: along the values, it never returns to a level."""
    along = columns[:, np.argsort(values)]
    steps = np.diff(along)
    tiny = EXACT * np.nan_to_num(np.abs(along)).max(axis=1, keepdims=True)
    one_way = ~(steps > tiny).any(axis=1) | ~(steps < -tiny).any(axis=1)
    changes, distinct = (np.abs(steps) > 0).sum(axis=1), (np.diff(np.sort(along)) > 0).sum(axis=1) + 1
    return one_way | ((changes < distinct) & (distinct <= len(values) / 2))


def _is_base(partner: pd.Series, column: pd.Series, y: Array) -> bool:
    """Of a count, a total and a share, any two give the third. The total is whole, and grows with the count. Of two
    measurements, the larger is taken for the baseline and the other for the change."""

    def rank(values: Array) -> tuple[bool, float]:
        if np.nansum(values % 1):
            return False, float(np.nansum(np.abs(values)))
        return True, float(pd.Series(values).corr(pd.Series(y)))

    return rank(_numbers(partner)) > rank(_numbers(column))


def _exact(column: pd.Series, form: Restatement, values: Array) -> Restatement | None:
    """The column's rule, if it is the form's values in other units."""
    numbers = _numbers(column)
    if not holds_numbers(column) or not np.ptp(numbers) > 0:
        return None
    low, high = values.argmin(), values.argmax()
    slope = (numbers[high] - numbers[low]) / (values[high] - values[low])
    shift = numbers[low] - slope * values[low]
    fits = np.abs(shift + slope * values - numbers).max() <= EXACT * np.ptp(numbers)
    if not fits or (len(values) < FEWEST_ROWS and not np.allclose(numbers, values)):
        return None
    return Restatement(shift + slope * form.offset, slope * form.factor)


def _follows(column: pd.Series, values: Array) -> bool:
    """Whether numbers rise or fall with the values, in steps or smoothly; or whether labels divide their range."""
    numbers = _numbers(column)
    known = np.flatnonzero(np.isfinite(numbers))
    order = known[np.argsort(values[known])]
    numbers, values = numbers[order], values[order]
    steps = np.flatnonzero(np.diff(numbers))
    if len(known) < FEWEST_ROWS or not len(steps):
        return False
    changes, gaps = np.diff(numbers)[steps], np.diff(values)[steps]
    one_way = len(set(np.sign(changes))) == 1 if holds_numbers(column) else len(steps) < len(np.unique(numbers))
    if not one_way or not (gaps > 0).all():
        return False
    widths = values[np.append(steps, -1)] - values[np.append(0, steps + 1)]
    # A few groups that lie far apart are no classes cut from the outcome: they are a predictor that matters.
    far_apart = len(steps) < FEWEST_ROWS and np.median(gaps) > max(np.median(widths) / 3, _unit(values))
    return not far_apart


def _unit(values: Array) -> float:
    """The gap that whole numbers leave anyway."""
    return 0.0 if (values % 1).any() else 1.0
