"""The menu of statistics. To add one, add an entry to MENU."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import column, group_columns, numeric_columns
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import quote_name, quote_text
from ppc_core.models.design import Design


@dataclass(frozen=True)
class Statistic:
    """`needs` lists what the data must offer; `remedies` are the families or model features (sigma, groups, curve)
    to try when it fails."""

    key: str
    expression: str
    label: str
    plural: str = "values"
    detects: str = ""
    needs: str = ""
    remedies: str = ""
    has_units: bool = False
    function: Callable[..., float] | None = None

    @property
    def is_template(self) -> bool:
        """Whether it still waits for a column or a number from the data."""
        return "{" in self.expression


StatisticLike = str | Statistic | Callable[..., float]

MOST_UNMODELLED = 6
TAILS = "student_t lognormal gamma negative_binomial beta_binomial sigma"
SKEW = "lognormal gamma student_t negative_binomial sigma"
DISPERSION = "negative_binomial beta_binomial zero_inflated_negative_binomial groups sigma"
ZEROS = "zero_inflated_poisson negative_binomial zero_inflated_negative_binomial beta_binomial"
# These families raise that statistic, so they can help only where the data exceed the replicates in it.
RAISES = {"student_t": "kurtosis", "lognormal": "skewness", "gamma": "skewness"}
RAISES |= dict.fromkeys(("negative_binomial", "beta_binomial"), "chi_square")

# fmt: off
MENU = (
    Statistic("mean", "mean(y)", "Mean", "means", "A wrong overall level.", has_units=True),
    Statistic("median", "median(y)", "Median", "medians", "Skew or outliers that pull the fitted centre away.",
              "varied", SKEW, has_units=True),
    Statistic("sd", "sd(y)", "Standard deviation", "standard deviations", "Too much or too little spread overall.",
              "varied", DISPERSION, has_units=True),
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
              "A group effect that the model lacks.", "pair", "groups", has_units=True),
    Statistic("group_spread", "sd(group_means(y, {by_name}))", "Spread of {by} means", "spreads of group means",
              "Groups that differ more than the model allows.", "groups", "groups", has_units=True),
    Statistic("between", "between_share(y, {by_name})", "Variance explained by {by}", "shares explained",
              "Groups that differ, with large groups weighing more.", "groups", "groups"),
    Statistic("correlation", "cor(y, {x_name})", "Correlation with {x}", "correlations with {x}",
              "A trend that the model lacks.", "x", "curve"),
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
              "Observations too far from their expectations, all told.", "model", DISPERSION),
)
# fmt: on


def suitable_statistics(
    design: Design, y: Array, by: str | None = None, x: str | None = None, ordered: bool = False
) -> dict[str, Statistic]:
    """The menu's entries that suit the data, by key, for each of the model's predictors.

    Those of the columns `by` and `x`, by default the first that fit the part, have the menu's own keys. `ordered` says
    that the rows are a sequence.
    """
    offers = {design.kind, "discrete" if design.discrete else "continuous"}
    conditions = {
        "varied": design.kind != "binary",
        "unbounded": design.kind == "real" and (y > 0).all(),
        "model": design.modelled,
        "ordered": ordered,
    }
    offers.update(name for name, holds in conditions.items() if holds)
    groupings = [_of_grouping(design, name) for name in _examined(design, group_columns(design), by)]
    numbers = [_of_number(name) for name in _examined(design, numeric_columns(design), x)]
    whole = [_Subject("", set(), {"threshold": _threshold(y)})]
    found = {}
    for entry in MENU:
        subjects = groupings if "{by" in entry.label else numbers if "{x" in entry.label else whole
        for subject in subjects:
            if set(entry.needs.split()) <= offers | subject.offers:
                # Links list keys between commas.
                key = entry.key if subject is subjects[0] else f"{entry.key}:{subject.column.replace(',', ';')}"
                texts = {
                    text: getattr(entry, text).format(**subject.words) for text in ("expression", "label", "plural")
                }
                found[key] = replace(entry, key=key, **texts)
    return found


class _Subject(NamedTuple):
    """A column, the needs that it meets, and the words with which it fills an entry."""

    column: str
    offers: set[str]
    words: dict[str, str]


def _examined(design: Design, suitable: list[str], chosen: str | None) -> list[str]:
    """Without a model, any column may be a predictor."""
    predictors = (
        [name for name in suitable if name in design.predictors] if design.modelled else suitable[:MOST_UNMODELLED]
    )
    return list(dict.fromkeys([*([chosen] if chosen else suitable[:1]), *predictors]))


def _of_number(name: str) -> _Subject:
    return _Subject(name, {"x"}, {"x": name, "x_name": quote_name(name)})


def _of_grouping(design: Design, name: str) -> _Subject:
    groups, words = Categories.of(column(design, name)), {"by": name, "by_name": quote_name(name)}
    if len(groups.levels) != 2:
        return _Subject(name, {"groups"} if len(groups.levels) > 2 else set(), words)
    for place, level in zip(("first", "second"), groups.levels, strict=True):
        words |= {place: level, f"in_{place}": f"{quote_name(name)} == {quote_text(level)}"}
    return _Subject(name, {"pair"} if groups.sizes.min() > 1 else set(), words)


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


def listed(statistics: StatisticLike | Iterable[StatisticLike]) -> list[StatisticLike]:
    """One or several, as a list."""
    return list(statistics) if isinstance(statistics, Iterable) and not isinstance(statistics, str) else [statistics]


def as_statistics(statistics: StatisticLike | Iterable[StatisticLike]) -> list[Statistic]:
    """Functions that share a name, as all lambdas do, are numbered."""
    chosen: dict[str, Statistic] = {}
    for statistic in dict.fromkeys(map(as_statistic, listed(statistics))):
        name, copies = statistic.label, 1
        while statistic.label in chosen:
            copies += 1
            statistic = replace(statistic, key=f"{name} {copies}", label=f"{name} {copies}")
        chosen[statistic.label] = statistic
    return list(chosen.values())
