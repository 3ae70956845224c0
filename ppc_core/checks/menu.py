"""The menu of statistics. To add one, add an entry to MENU."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Flag, auto


class Need(Flag):
    """What the data and the model must offer for a statistic to suit them."""

    NOTHING = 0
    NUMBERS = auto()  # any outcome but unordered labels
    VARIED = auto()  # numbers with more than two values
    WIDE = auto()  # numbers that are not a few categories
    CONTINUOUS = auto()
    DISCRETE = auto()
    COUNTS = auto()
    BINARY = auto()
    LABELS = auto()  # unordered ones
    ZEROS = auto()
    UNBOUNDED = auto()  # positive data, under a model that allows negative values
    CENSORED = auto()
    TRUNCATED = auto()
    MOMENTS = auto()
    CURVED = auto()
    SEQUENCE = auto()
    PAST = auto()  # a model in which rows follow earlier ones
    # Each of these is met by a subject, whose words fill the entry.
    CATEGORY = auto()
    X = auto()
    PAIR = auto()
    GROUPS = auto()
    SLOPES = auto()


OF_A_COLUMN = Need.X | Need.PAIR | Need.GROUPS | Need.SLOPES


@dataclass(frozen=True)
class Statistic:
    key: str
    expression: str
    label: str
    plural: str = "values"
    detects: str = ""
    needs: Need = Need.NOTHING
    has_units: bool = False
    function: Callable[..., float] | None = None

    @property
    def is_template(self) -> bool:
        """Whether it still waits for a column or a number from the data."""
        return "{" in self.expression


# fmt: off
MENU = (
    Statistic("share", "mean({is_level})", "Share of {level}", "shares of {level}",
              "A category that is too common or too rare.", Need.CATEGORY),
    Statistic("mean", "mean(y)", "Mean", "means", "A wrong overall level.", Need.NUMBERS, has_units=True),
    Statistic("median", "median(y)", "Median", "medians", "Skew or outliers that pull the fitted centre away.",
              Need.WIDE, has_units=True),
    Statistic("sd", "sd(y)", "Standard deviation", "standard deviations", "Too much or too little spread overall.",
              Need.VARIED, has_units=True),
    Statistic("min", "min(y)", "Minimum", "minima", "A lower tail that is too long or too short.",
              Need.WIDE, has_units=True),
    Statistic("max", "max(y)", "Maximum", "maxima", "An upper tail that is too long or too short.",
              Need.WIDE, has_units=True),
    Statistic("range", "range(y)", "Range", "ranges", "Outliers at either end.",
              Need.CONTINUOUS, has_units=True),
    Statistic("iqr", "IQR(y)", "Interquartile range", "interquartile ranges",
              "A middle that is too wide or narrow, as when outliers inflate the spread.", Need.WIDE,
              has_units=True),
    Statistic("q10", "quantile(y, 0.1)", "10% quantile", "10% quantiles",
              "A misplaced lower tail, without resting on one value.", Need.CONTINUOUS, has_units=True),
    Statistic("q90", "quantile(y, 0.9)", "90% quantile", "90% quantiles",
              "A misplaced upper tail, without resting on one value.", Need.WIDE, has_units=True),
    Statistic("skewness", "skewness(y)", "Skewness", "skewnesses", "One tail longer than the model allows.",
              Need.VARIED),
    Statistic("kurtosis", "kurtosis(y)", "Excess kurtosis", "kurtoses", "Tails heavier or lighter than the model's.",
              Need.CONTINUOUS),
    Statistic("bimodality", "bimodality(y)", "Two peaks", "measures of two peaks",
              "Values that gather at two places, with few between them.", Need.CONTINUOUS),
    Statistic("above", "mean(y > {threshold})", "Share above {threshold}", "shares above {threshold}",
              "Too many or too few large values.", Need.WIDE),
    Statistic("negative", "mean(y < 0)", "Share below zero", "shares below zero",
              "Negative values where the data have none.", Need.UNBOUNDED),
    Statistic("zeros", "mean(y == 0)", "Share of zeros", "shares of zeros", "More or fewer zeros than the model makes.",
              Need.ZEROS),
    Statistic("lowest", "mean(y == {lowest})", "Share equal to {lowest}", "shares equal to {lowest}",
              "Too many or too few counts at the bound.", Need.COUNTS | Need.TRUNCATED),
    Statistic("censored", "mean(censored(y))", "Share censored", "shares censored",
              "Too many or too few values that reach their limit.", Need.CENSORED),
    Statistic("dispersion", "var(y) / mean(y)", "Variance-to-mean ratio", "variance-to-mean ratios",
              "Counts that vary more, or less, than the model allows.", Need.COUNTS),
    Statistic("sd_ratio", "sd(y[{in_second}]) / sd(y[{in_first}])", "Ratio of sds, {by} {second} / {first}",
              "ratios of sds", "Spread that differs between the groups.", Need.PAIR | Need.VARIED),
    Statistic("mean_difference", "mean(y[{in_second}]) - mean(y[{in_first}])",
              "Difference of means, {by} {second} − {first}", "differences of means",
              "A group effect that the model lacks.", Need.PAIR | Need.NUMBERS, has_units=True),
    Statistic("share_difference", "mean(({is_level})[{in_second}]) - mean(({is_level})[{in_first}])",
              "Share of {level}, {by} {second} − {first}", "differences of shares",
              "A group effect on this category that the model lacks.", Need.PAIR | Need.CATEGORY | Need.LABELS),
    Statistic("group_spread", "sd(group_means(y, {by_name}))", "Spread of {by} means", "spreads of group means",
              "Groups that differ more than the model allows.", Need.GROUPS | Need.NUMBERS, has_units=True),
    Statistic("between", "between_share(y, {by_name})", "Variance explained by {by}", "shares explained",
              "Groups that differ, with large groups weighing more.", Need.GROUPS | Need.NUMBERS),
    Statistic("share_between", "between_share({is_level}, {by_name})", "Share of {level}, explained by {by}",
              "shares explained", "Groups that differ in this category.", Need.GROUPS | Need.CATEGORY | Need.LABELS),
    Statistic("slope_spread", "sd(group_slopes(y, {slope_name}, {by_name}))", "Spread of {slope} slopes by {by}",
              "spreads of groups' slopes", "An effect that differs between the groups.", Need.SLOPES | Need.NUMBERS),
    Statistic("correlation", "cor(y, {x_name})", "Correlation with {x}", "correlations with {x}",
              "A trend that the model lacks.", Need.X | Need.NUMBERS),
    Statistic("share_trend", "cor({is_level}, {x_name})", "Trend of {level} along {x}", "trends",
              "A trend in this category that the model lacks.", Need.X | Need.CATEGORY | Need.LABELS),
    Statistic("fanning", "cor(abs(residual(y)), {x_name})", "Spread along {x}", "trends in spread",
              "Spread that grows or shrinks along the predictor.", Need.X | Need.MOMENTS | Need.VARIED),
    Statistic("curve", "cor(residual(y), center({x_name})^2)", "Curvature along {x}", "curvatures",
              "A bend that the model's line misses.", Need.X | Need.MOMENTS | Need.NUMBERS),
    Statistic("waves", "autocorrelation(sort(residual(y), by = {x_name}))", "Waves along {x}", "waves",
              "Stretches where the data stay on one side of the curve.",
              Need.X | Need.MOMENTS | Need.NUMBERS | Need.CURVED),
    Statistic("switches", "switches(y)", "Switches", "numbers of switches", "Streaks: neighbours that agree too often.",
              Need.SEQUENCE | Need.BINARY),
    Statistic("longest_run", "longest_run(y)", "Longest run", "longest runs", "One streak too long for chance.",
              Need.SEQUENCE | Need.DISCRETE),
    Statistic("autocorrelation", "autocorrelation(y)", "Lag-1 autocorrelation", "autocorrelations",
              "Values that depend on the one before.", Need.SEQUENCE | Need.NUMBERS),
    Statistic("memory", "autocorrelation(residual(y))", "Autocorrelation of residuals", "autocorrelations",
              "A memory that is longer than the model's.", Need.PAST | Need.NUMBERS),
    Statistic("chi_square", "chi_square(y)", "Chi-square", "chi-squares",
              "Observations too far from their expectations, all told.", Need.MOMENTS),
)
# fmt: on
