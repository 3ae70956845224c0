"""Altair charts. Each plot is called for a chart, and has `.figure(...)` for its numbers and `.reading` for a
caption."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

from ppc_core.checks.groups import Every, numeric_columns, slopes_by
from ppc_core.checks.leave_one_out import supports_loo
from ppc_core.checks.result import Check
from ppc_core.models.support import Support
from ppc_core.plots import comparison, demos, froc, sample_size, sampler
from ppc_core.plots.calibration import loo_pit, pit, reliability
from ppc_core.plots.categories import bars
from ppc_core.plots.distributions import density, ecdf, groups, histograms, qq, rootogram
from ppc_core.plots.figure import Figure, Plot
from ppc_core.plots.observations import intervals, residuals, ribbon
from ppc_core.plots.sequences import autocorrelations, series
from ppc_core.plots.slopes import lines
from ppc_core.plots.statistics import discrepancy, histogram, joint, prior_histogram, side_by_side, statistic
from ppc_core.plots.survival import is_right_censored, survival
from ppc_core.replicates import Replicates

__all__ = [
    "GALLERY",
    "Every",
    "Figure",
    "Plot",
    "autocorrelations",
    "bars",
    "comparison",
    "demos",
    "density",
    "discrepancy",
    "ecdf",
    "froc",
    "groups",
    "histogram",
    "histograms",
    "intervals",
    "joint",
    "lines",
    "loo_pit",
    "pit",
    "prior_histogram",
    "qq",
    "reliability",
    "residuals",
    "ribbon",
    "rootogram",
    "sample_size",
    "sampler",
    "series",
    "side_by_side",
    "statistic",
    "suitable_plots",
    "survival",
]


@dataclass(frozen=True)
class Offer:
    """A plot of replicates on the menu. `takes` names its arguments beside `by` and `scale`."""

    title: str
    plot: Plot[Any]
    suits: Callable[[Replicates], object] = lambda _: True
    takes: tuple[str, ...] = ()
    needs_sequence: bool = False  # which replicates cannot tell by themselves

    @property
    def has_scale(self) -> bool:
        return "scale" in signature(self.plot.figure).parameters


def for_check(found: Check) -> Plot[Any]:
    if found.is_discrepancy:
        return discrepancy
    return prior_histogram if found.source == "prior" else histogram


def _varied(replicates: Replicates) -> bool:
    return _has_numbers(replicates) and replicates.design.kind is not Support.BINARY


def _has_numbers(replicates: Replicates) -> bool:
    return not replicates.design.kind.has_categories


def _has_order(replicates: Replicates) -> bool:
    return replicates.design.kind is not Support.CATEGORICAL


GALLERY = {
    "density": Offer("Density overlay", density, lambda r: not r.design.discrete),
    "rootogram": Offer("Rootogram", rootogram, lambda r: r.design.kind is Support.COUNT),
    "bars": Offer("Bars by category", bars, lambda r: not _has_numbers(r)),
    "reliability": Offer("Calibration curve", reliability, lambda r: not _varied(r)),
    "survival": Offer("Kaplan–Meier overlay", survival, is_right_censored),
    "ecdf": Offer("ECDF overlay", ecdf, _varied),
    "histograms": Offer("Histograms", histograms, _has_numbers),
    "qq": Offer("Q-Q plot", qq, _varied),
    "groups": Offer("Data by group", groups, _varied),
    "lines": Offer("A line for each group", lines, lambda r: _has_order(r) and slopes_by(r.design), ("x",)),
    "statistic": Offer("The statistic by group", statistic, takes=("statistic",)),
    "joint": Offer("Two statistics", joint, takes=("statistic", "second")),
    "intervals": Offer("Predictive intervals", intervals, _varied),
    "ribbon": Offer("Along a predictor", ribbon, lambda r: numeric_columns(r.design), ("x",)),
    "residuals": Offer(
        "Residuals against fitted",
        residuals,
        lambda r: _has_order(r) and (r.design.predictors or not r.design.modelled),
    ),
    "residuals_x": Offer(
        "Residuals along a predictor", residuals, lambda r: _has_order(r) and numeric_columns(r.design), ("x",)
    ),
    "series": Offer("The series", series, _has_order, needs_sequence=True),
    "autocorrelations": Offer("Autocorrelations", autocorrelations, _has_order, needs_sequence=True),
    "pit": Offer("PIT", pit, _has_order),
    "loo_pit": Offer("LOO-PIT", loo_pit, lambda r: _has_order(r) and supports_loo(r)),
}


def suitable_plots(replicates: Replicates) -> dict[str, Offer]:
    """The first shows the whole distribution."""
    return {key: offer for key, offer in GALLERY.items() if offer.suits(replicates)}
