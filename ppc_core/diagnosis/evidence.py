"""The ordinary check and the plot that show a flaw."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ppc_core import plots
from ppc_core.checks.groups import as_number, lies_along_axis
from ppc_core.checks.menu import Statistic
from ppc_core.diagnosis.candidates import FITTED, SPLINE, SQUARE
from ppc_core.diagnosis.flaw import Flaw
from ppc_core.diagnosis.kinds import OF_THE_FAMILY, Kind
from ppc_core.language.categories import holds_numbers
from ppc_core.language.syntax import quote_name, quote_text
from ppc_core.models.support import Support
from ppc_core.plots.figure import Figure, Plot
from ppc_core.plots.summaries import PLOT_CELLS, finite
from ppc_core.replicates import ModelReplicates, Replicates

BINS = 10


def statistic_of(flaw: Flaw) -> Statistic:
    """Typed text gives the same check."""
    design, kind = flaw.replicates.design, flaw.kind
    error = "residual(y)" if design.modelled and not flaw.hidden_by else "deviation(y)"
    if design.kind is Support.CATEGORICAL:
        error = f"1 * (y == {quote_text(flaw.level)})"
    if design.kind is Support.POSITIVE and design.modelled and kind in OF_THE_FAMILY:
        error = "log(y / expected(y))"  # on the raw scale, the few largest values would decide
    of_shape = {
        Kind.HEAVY_TAILS: (f"kurtosis({error})", "Kurtosis of the residuals"),
        Kind.SKEW: (f"skewness({error})", "Skewness of the residuals"),
        Kind.TWO_PEAKS: (f"bimodality({error})", "Two peaks in the residuals"),
        Kind.OVERDISPERSION: (f"sd({error})", "Spread of the residuals"),
        Kind.UNDERDISPERSION: (f"sd({error})", "Spread of the residuals"),
        Kind.EXTRA_ZEROS: ("mean(y == 0)", "Share of zeros"),
        Kind.AUTOCORRELATION: (f"autocorrelation({error}, {flaw.form})", "Autocorrelation of the residuals"),
    }
    expression, label = of_shape[kind] if kind in of_shape else _of_columns(flaw, error)
    return Statistic(expression, expression, label)


def replicates_for(flaw: Flaw) -> Replicates:
    """Those that can show it."""
    replicates = flaw.replicates
    return replicates.of_new_groups() if flaw.hidden_by and isinstance(replicates, ModelReplicates) else replicates


def _of_columns(flaw: Flaw, error: str) -> tuple[str, str]:
    design, what = flaw.replicates.design, "Residuals"
    if flaw.kind is Kind.UNEQUAL_SPREAD:
        error, what = f"abs({error})", "Size of residuals"
    if flaw.form == FITTED:
        return (
            f"cor({error}, {'expected(y)' if design.modelled else 'y - deviation(y)'})",
            f"{what} along the prediction",
        )
    known = " & ".join(
        f"{quote_name(name)} == {quote_name(name)}"
        for name in flaw.columns
        if design.data[name].hasnans and holds_numbers(design.data[name])
    )
    rows = f"[{known}]" if known else ""
    error = f"({error}){rows}" if rows else error
    numbers = {
        name: f"({as_number(design, name)}){rows}" if rows else as_number(design, name)
        for name in flaw.columns
        if _has_slope(flaw, name)
    }
    labels = [quote_name(name) + rows for name in flaw.columns if name not in numbers]
    first, last = flaw.columns[0], flaw.columns[-1]
    if len(flaw.columns) == 2:
        if len(numbers) == 2:
            return f"cor({error}, center({numbers[first]}) * center({numbers[last]}))", f"{what} along {first} × {last}"
        if numbers:
            slopes = f"group_slopes({error}, {next(iter(numbers.values()))}, {labels[0]})"
            return f"sd({slopes})", f"Spread of residual slopes, {first} by {last}"
        return f"between_share({error}, interaction({', '.join(labels)}))", f"{what} by {first} and {last}"
    if labels:
        return f"between_share({error}, {labels[0]})", f"{what} by {first}"
    if flaw.form == SPLINE or (flaw.form == SQUARE and flaw.kind is Kind.OMITTED):
        return (
            f"between_share({error}, ntile({numbers[first]}, {min(BINS, len(design.data) // 3)}))",
            f"{what} in bins of {first}",
        )
    if flaw.form == SQUARE:
        return f"cor({error}, center({numbers[first]})^2)", f"Curvature along {first}"
    return f"cor({error}, {numbers[first]})", f"{what} along {first}"


def _has_slope(flaw: Flaw, name: str) -> bool:
    """Numbers have one, and so do two labels, unless the flaw is about their groups."""
    values = flaw.replicates.design.data[name]
    is_pair = values.nunique() == 2 and not values.hasnans and not (flaw.is_of_groups and name == flaw.columns[-1])
    return flaw.is_number(name) or is_pair


def figure_of(flaw: Flaw) -> tuple[Figure, str]:
    """With how to read it."""
    plot, replicates, options = _chosen_plot(flaw)
    return plot.figure(replicates, **options), plot.reading


def _chosen_plot(flaw: Flaw) -> tuple[Plot[Any], Replicates, dict[str, str]]:
    replicates, design, kind = replicates_for(flaw), flaw.replicates.design, flaw.kind
    x = next((name for name in flaw.columns if flaw.is_number(name) and lies_along_axis(design.data[name])), "")
    by = next((name for name in reversed(flaw.columns) if name != x), "")
    if design.kind is Support.CATEGORICAL:
        return (plots.ribbon, replicates, {"x": x, "by": by}) if x else (plots.bars, replicates, {"by": by})
    if kind is Kind.SLOPES:
        return plots.lines, replicates, {"x": flaw.columns[0], "by": flaw.columns[1]}
    if x and flaw.hidden_by:
        return plots.ribbon, replicates, {"x": x, "by": by}
    if x or flaw.form == FITTED:
        return plots.residuals, replicates, {"x": x, "by": by}
    if design.kind is Support.COUNT and not by and kind is not Kind.AUTOCORRELATION:
        return plots.rootogram, replicates, {}
    if kind is Kind.EXTRA_ZEROS:
        return plots.ecdf, replicates, {}
    errors = _errors(replicates, flaw.columns)
    if kind is Kind.AUTOCORRELATION:
        return plots.autocorrelations, errors, {}
    if by:
        statistic = "sd(y)" if kind is Kind.UNEQUAL_SPREAD else "mean(y)"
        return plots.statistic, errors, {"statistic": statistic, "by": " and ".join(flaw.columns)}
    # A density hides the tails, where both of these show.
    return plots.qq if kind in (Kind.HEAVY_TAILS, Kind.SKEW) else plots.density, errors, {}


def _errors(replicates: Replicates, columns: tuple[str, ...]) -> Replicates:
    """The data and some replicates, less the replicates' means, with a column that combines these."""
    design = replicates.design
    y_rep = finite(
        replicates.one_step_ahead(replicates.spread_out(int(np.clip(PLOT_CELLS // len(replicates.y), 100, 1000))))
    )
    fitted, data = y_rep.mean(axis=0), design.data[list(columns)]
    if len(columns) > 1:
        data = pd.DataFrame({" and ".join(columns): data[columns[0]].astype(str) + ", " + data[columns[1]].astype(str)})
    y_rep -= fitted
    errors = Replicates(replicates.y - fitted, y_rep, data, f"Residual {design.label}")
    # Numbers with missing values come here too, and are cut into quarters rather than taken as labels.
    errors.design = replace(errors.design, series=design.series, groups=tuple(data.dropna(axis=1)))
    return errors
