"""The menu of statistics. To add one, add an entry to MENU."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import column, group_columns, numeric_columns
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import quote_name, quote_text
from ppc_core.models.model import Design


@dataclass(frozen=True)
class Statistic:
    """`needs` lists what the data must offer; `matched` is the feature which, if fitted, makes the check toothless;
    `remedies` are the families or model features (sigma, groups, curve) to try when it fails."""

    key: str
    expression: str
    label: str
    plural: str = "values"
    detects: str = ""
    needs: str = ""
    remedies: str = ""
    matched: str = ""
    has_units: bool = False
    function: Callable[..., float] | None = None

    @property
    def is_template(self) -> bool:
        """Whether it still waits for a column or a number from the data."""
        return "{" in self.expression


StatisticLike = str | Statistic | Callable[..., float]

TAILS = "student_t lognormal gamma negative_binomial beta_binomial sigma"
SKEW = "lognormal gamma student_t negative_binomial sigma"
DISPERSION = "negative_binomial beta_binomial zero_inflated_negative_binomial groups sigma"
ZEROS = "zero_inflated_poisson negative_binomial zero_inflated_negative_binomial beta_binomial"
# These families raise that statistic, so they can help only where the data exceed the replicates in it.
RAISES = {"student_t": "kurtosis", "lognormal": "skewness", "gamma": "skewness"}
RAISES |= dict.fromkeys(("negative_binomial", "beta_binomial"), "chi_square")

# fmt: off
MENU = (
    Statistic("mean", "mean(y)", "Mean", "means", "A wrong overall level.", matched="mean", has_units=True),
    Statistic("median", "median(y)", "Median", "medians", "Skew or outliers that pull the fitted centre away.",
              "varied", SKEW, has_units=True),
    Statistic("sd", "sd(y)", "Standard deviation", "standard deviations", "Too much or too little spread overall.",
              "varied", DISPERSION, "spread", has_units=True),
    Statistic("min", "min(y)", "Minimum", "minima", "A lower tail that is too long or too short.",
              "varied", TAILS, has_units=True),
    Statistic("max", "max(y)", "Maximum", "maxima", "An upper tail that is too long or too short.",
              "varied", TAILS, has_units=True),
    Statistic("range", "range(y)", "Range", "ranges", "Outliers at either end.", "continuous", TAILS, has_units=True),
    Statistic("iqr", "IQR(y)", "Interquartile range", "interquartile ranges",
              "A middle that is too wide or narrow, as when outliers inflate the spread.", "varied", TAILS,
              has_units=True),
    Statistic("q10", "quantile(y, 0.1)", "10% quantile", "10% quantiles",
              "A misplaced lower tail, without resting on one value.", "continuous", SKEW, has_units=True),
    Statistic("q90", "quantile(y, 0.9)", "90% quantile", "90% quantiles",
              "A misplaced upper tail, without resting on one value.", "varied", SKEW, has_units=True),
    Statistic("skewness", "skewness(y)", "Skewness", "skewnesses", "One tail longer than the model allows.",
              "varied", SKEW),
    Statistic("kurtosis", "kurtosis(y)", "Excess kurtosis", "kurtoses", "Tails heavier or lighter than the model's.",
              "continuous", TAILS),
    Statistic("above", "mean(y > {threshold})", "Share above {threshold}", "shares above {threshold}",
              "Too many or too few large values.", "varied", SKEW),
    Statistic("negative", "mean(y < 0)", "Share below zero", "shares below zero",
              "Negative values where the data have none.", "unbounded", "lognormal gamma"),
    Statistic("zeros", "mean(y == 0)", "Share of zeros", "shares of zeros", "More or fewer zeros than the model makes.",
              "count", ZEROS),
    Statistic("dispersion", "var(y) / mean(y)", "Variance-to-mean ratio", "variance-to-mean ratios",
              "Counts that vary more, or less, than the model allows.", "count", DISPERSION),
    Statistic("sd_ratio", "sd(y[{in_second}]) / sd(y[{in_first}])", "Ratio of sds, {by} {second} / {first}",
              "ratios of sds", "Spread that differs between the groups.", "pair varied", "sigma lognormal gamma"),
    Statistic("mean_difference", "mean(y[{in_second}]) - mean(y[{in_first}])",
              "Difference of means, {by} {second} − {first}", "differences of means",
              "A group effect that the model lacks.", "pair", "groups", "mean by {by}", has_units=True),
    Statistic("group_spread", "sd(group_means(y, {by_name}))", "Spread of {by} means", "spreads of group means",
              "Groups that differ more than the model allows.", "groups", "groups", "mean by {by}", has_units=True),
    Statistic("between", "between_share(y, {by_name})", "Variance explained by {by}", "shares explained",
              "Groups that differ, with large groups weighing more.", "groups", "groups", "mean by {by}"),
    Statistic("correlation", "cor(y, {x_name})", "Correlation with {x}", "correlations with {x}",
              "A trend that the model lacks.", "x", "curve", "mean by {x}"),
    Statistic("fanning", "cor(abs(residual(y)), {x_name})", "Spread along {x}", "trends in spread",
              "Spread that grows or shrinks along the predictor.", "x model varied", "sigma lognormal gamma"),
    Statistic("curve", "cor(residual(y), center({x_name})^2)", "Curvature along {x}", "curvatures",
              "A bend that the model's line misses.", "x model", "curve"),
    Statistic("switches", "switches(y)", "Switches", "numbers of switches", "Streaks: neighbours that agree too often.",
              "ordered binary"),
    Statistic("longest_run", "longest_run(y)", "Longest run", "longest runs", "One streak too long for chance.",
              "ordered discrete"),
    Statistic("autocorrelation", "autocorrelation(y)", "Lag-1 autocorrelation", "autocorrelations",
              "Values that depend on the one before.", "ordered"),
    Statistic("chi_square", "chi_square(y)", "Chi-square", "chi-squares",
              "Observations too far from their expectations, all told.", "model", DISPERSION, "spread"),
)
# fmt: on


def suitable_statistics(
    design: Design, y: Array, by: str | None = None, x: str | None = None, ordered: bool = False
) -> dict[str, Statistic]:
    """The menu's entries that suit the data, by key. `by` and `x` default to the first columns that fit the part;
    `ordered` says that the rows are a sequence."""
    by = by or next(iter(group_columns(design)), None)
    x = x or next(iter(numeric_columns(design)), None)
    words = {"threshold": _threshold(y)}
    offers = {
        design.kind: True,
        "varied": design.kind != "binary",
        "continuous": not design.discrete,
        "discrete": design.discrete,
        "unbounded": design.kind == "real" and (y > 0).all(),
        "model": design.modelled,
        "ordered": ordered,
        "x": x,
    }
    if x:
        words |= {"x": x, "x_name": quote_name(x)}
    if by:
        groups = Categories.of(column(design, by))
        words |= {"by": by, "by_name": quote_name(by)}
        offers |= {"groups": len(groups.levels) > 2, "pair": len(groups.levels) == 2 and groups.sizes.min() > 1}
        for place, level in zip(("first", "second"), groups.levels, strict=False):
            words |= {place: level, f"in_{place}": f"{quote_name(by)} == {quote_text(level)}"}
    texts = ("expression", "label", "plural", "matched")
    return {
        entry.key: replace(entry, **{text: getattr(entry, text).format(**words) for text in texts})
        for entry in MENU
        if all(offers.get(need) for need in entry.needs.split())
    }


def _threshold(y: Array) -> str:
    """A round number near the 90% quantile."""
    decimals = int(np.ceil(-np.log10(y.std() or 1) + 0.4))
    return f"{round(float(np.quantile(y, 0.9)), decimals):.12g}"


def as_statistic(statistic: StatisticLike) -> Statistic:
    """Typed text that spells a menu entry gets that entry's words."""
    if isinstance(statistic, Statistic):
        return statistic
    if callable(statistic):
        name = getattr(statistic, "__name__", "statistic").strip("<>")
        return Statistic(name, "", name, function=statistic)
    text = str(statistic).strip()
    spelled = (
        entry for entry in MENU if entry.expression.replace(" ", "") == text.replace(" ", "") and "{" not in text
    )
    return next(spelled, Statistic(text, text, text))
