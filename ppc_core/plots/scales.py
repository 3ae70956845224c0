"""Axes that are not linear. A figure keeps its true values, and its scale says where they go."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.language.evaluation import SECONDS_A_DAY, unknown
from ppc_core.plots import summaries

SCALES = {"linear": "Linear", "sqrt": "Square root", "log": "Logarithmic"}
# How many times further the top 1% lies above the median than the bottom 1% below it. An exponential's is 6.
LONG_TAIL, VERY_LONG_TAIL = 8, 25
LEAST_SPAN = 30  # of the values over the smallest positive one, for a bent axis to be worth reading
MOST_TICKS = 8
DATE_TICKS = ((1500, "YS", "%Y"), (120, "MS", "%b %Y"), (4, "D", "%d %b %Y"), (0, "h", "%d %b %H:%M"))  # from days on


@dataclass(frozen=True)
class Scale:
    """`kind` is linear, sqrt, log, date (days since 1970), or symlog: a log that is linear within `constant` of 0."""

    kind: str = "linear"
    constant: float = 1.0

    @property
    def is_bent(self) -> bool:
        return self.kind in ("sqrt", "log", "symlog")

    def forward(self, values: Any) -> Array:
        values = np.asarray(values, dtype=float)
        if self.kind == "sqrt":
            return np.sign(values) * np.sqrt(np.abs(values))
        if self.kind == "symlog":
            return np.sign(values) * np.log1p(np.abs(values) / self.constant)
        return np.log(np.maximum(values, np.finfo(float).tiny)) if self.kind == "log" else values

    def back(self, places: Any) -> Array:
        places = np.asarray(places, dtype=float)
        if self.kind == "sqrt":
            return places * np.abs(places)
        if self.kind == "symlog":
            return np.sign(places) * np.expm1(np.abs(places)) * self.constant
        return np.exp(places) if self.kind == "log" else places

    def limits(self, observed: Array | float, replicated: Array) -> tuple[float, float]:
        """Like `summaries.axis_range`, with the far tails judged on this scale."""
        low, high = self.back(summaries.axis_range(self.forward(observed), self.forward(replicated)))
        rounding = 1e-12 if self.is_bent else 0
        return float(low - rounding * abs(low)), float(high + rounding * abs(high))

    def title(self, text: str) -> str:
        return f"{text}, {'square-root' if self.kind == 'sqrt' else 'log'} scale" if self.is_bent else text

    def ticks(self, low: float, high: float) -> tuple[list[float], str]:
        """Round values from `low` to `high`, and for dates their format."""
        if self.kind == "date":
            return _date_ticks(low, high)
        if not self.is_bent:
            return [], ""
        top = np.log10(max(abs(low), abs(high), 1e-300))
        bottom = np.log10(low if self.kind == "log" else self.constant if self.kind == "symlog" else 10 ** (top - 3))
        powers = np.arange(np.floor(top), np.floor(min(bottom, top)) - 1, -1)
        rounds = [sign * step * 10.0**power for step in (1, 3, 5, 2, 1.5) for power in powers for sign in (1, -1)]
        room = float(np.ptp(self.forward([low, high]))) / (1.5 * MOST_TICKS)
        ticks: list[float] = []
        for value in (0.0, *rounds):
            if low <= value <= high and all(abs(self.forward(value) - self.forward(ticks)) > room):
                ticks.append(float(f"{value:.3g}"))
        return sorted(ticks if len(ticks) > 2 else {float(f"{value:.3g}") for value in np.linspace(low, high, 5)}), ""


LINEAR, DATE = Scale(), Scale("date")
Wanted = str | Scale | None  # a key of SCALES; None picks one


def _date_ticks(low: float, high: float) -> tuple[list[float], str]:
    frequency, form = next((frequency, form) for days, frequency, form in DATE_TICKS if high - low >= days)
    epoch = pd.Timestamp(0).as_unit("s")
    first, last = (epoch + np.timedelta64(int(days * SECONDS_A_DAY), "s") for days in (low, high))
    days = ((pd.date_range(first.normalize(), last, freq=frequency) - epoch) / pd.Timedelta(days=1)).to_numpy()
    days = days[days >= low]
    return days[:: len(days) // MOST_TICKS + 1].tolist() or [low, high], form


def choose_scale(wanted: Wanted, observed: Array | float, *replicated: Array) -> Scale:
    """Left to itself, it bends the axis of values that are not negative and have a long upper tail."""
    if isinstance(wanted, Scale):
        return wanted
    if wanted and wanted not in SCALES:
        raise unknown("scale", str(wanted), list(SCALES))
    observed = np.atleast_1d(observed)
    if wanted == "linear" or (not wanted and observed.min() < 0):
        return LINEAR
    parts = [part[np.isfinite(part)] for part in (observed, *(each.ravel()[:200_000] for each in replicated))]
    if not any((part > 0).any() for part in parts):
        return LINEAR
    reaches_zero = any((part <= 0).any() for part in parts)
    if not wanted:
        tail = max(map(_tail_length, parts))
        if tail < LONG_TAIL:
            return LINEAR
        wanted = "sqrt" if reaches_zero and tail < VERY_LONG_TAIL else "log"
    if wanted == "log" and reaches_zero:
        smallest = summaries.quantiles(np.concatenate([part[part > 0] for part in parts]), [0.02])[0]
        return Scale("symlog", float(10 ** np.floor(np.log10(smallest))))
    return Scale(wanted)


def _tail_length(values: Array) -> float:
    """Of the upper tail against the lower. Values that span too little, and shares, have none."""
    positive = values[values > 0]
    if not len(positive) or (values.max() <= 1 and values.min() == 0):
        return 0.0
    (low, median, high), smallest = summaries.quantiles(values, [0.01, 0.5, 0.99]), positive.min()
    if median < 0 or high < LEAST_SPAN * smallest:
        return 0.0
    return float(high - median) / float(max(median - max(low, 0), smallest))
