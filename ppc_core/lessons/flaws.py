"""The flaws that mystery data can hide: how each shows, what else it turns red, and what mends it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from ppc_core.diagnosis.kinds import Kind
from ppc_core.examples.dataset import ModelChoice

TRIALS = 12  # behind counts that vary too little
SLOPE_DIFFERENCE = "cor(residual(y), center(x) * center(1 * (arm == 'B')))"
CORRELATION_WITH_Z = "cor(y, z)"
Mend = Callable[[ModelChoice, int], ModelChoice]  # from the first model and the largest value of y


@dataclass(frozen=True)
class Flaw:
    """`statistic` is the check aimed at it, whose p the flaw pushes to `side`. `plot` is written like a link."""

    answer: str
    would_show: str  # for data that do not have it
    sign: str
    echoes: str
    statistic: str
    side: Literal["low", "either", "high"]
    plot: str
    repair: str
    mend: Mend


def _family(name: str) -> Mend:
    return lambda model, _: replace(model, family=name)


def _term(term: str) -> Mend:
    return lambda model, _: replace(model, formula=f"{model.formula} + {term}")


def _binomial(model: ModelChoice, largest: int) -> ModelChoice:
    formula = model.formula.replace("y ~", f"y | trials({max(TRIALS, largest)}) ~")
    return replace(model, family="binomial", formula=formula)


_OF_THE_MEAN = "What the model's mean misses ends up in its errors, and can bend their shape and spread."
FLAWS = {
    Kind.HEAVY_TAILS: Flaw(
        "Heavy tails or outliers",
        "Heavy tails would swing the ends of the Q-Q plot away from the line",
        "the ends of the Q-Q plot swing away from the line, the low end downward or the high end upward",
        "A few far values set the extremes, tip the skewness by chance, and inflate the fitted spread, so that the "
        "replicates' middle is too wide.",
        "kurtosis",
        "low",
        "plot=qq",
        "Use Student-t errors",
        _family("student_t"),
    ),
    Kind.SKEW: Flaw(
        "Skew",
        "Skew would bow the Q-Q plot",
        "the Q-Q plot is bowed, with both ends on the same side of the line",
        "One long tail moves the median and both extremes, and raises the kurtosis too.",
        "skewness",
        "either",
        "plot=qq",
        "Use skew-normal errors",
        _family("skew_normal"),
    ),
    Kind.TWO_PEAKS: Flaw(
        "Two peaks",
        "Two peaks would put a dip in the middle of the density",
        "the observed density dips where the replicates have their one peak",
        "One wide bell over two narrow peaks has too long tails and too narrow a middle.",
        "bimodality",
        "low",
        "plot=density",
        "Use a mixture of two normals",
        _family("normal_mixture"),
    ),
    Kind.UNEQUAL_SPREAD: Flaw(
        "Unequal spread",
        "Unequal spread would make a funnel of the residuals",
        "the residuals form a funnel along x",
        "Narrow and wide errors, taken together, look like heavy tails, with extremes and a middle to match.",
        "fanning",
        "either",
        "plot=residuals_x&x=x",
        "Let the spread depend on x",
        lambda model, _: replace(model, sigma="x"),
    ),
    Kind.CURVE: Flaw(
        "A missed curve",
        "A missed curve would bend the residuals into an arch or a bowl",
        "the residuals form an arch or a bowl along x",
        _OF_THE_MEAN,
        "curve",
        "either",
        "plot=residuals_x&x=x",
        "Add the square of x",
        _term("I(x^2)"),
    ),
    Kind.OMITTED: Flaw(
        "A missing predictor",
        "A missing predictor would tilt the residuals along z",
        "the residuals rise or fall along z, which the model leaves out",
        _OF_THE_MEAN,
        CORRELATION_WITH_Z,
        "either",
        "plot=residuals_x&x=z",
        "Add z as a predictor",
        _term("z"),
    ),
    Kind.INTERACTION: Flaw(
        "A missing interaction",
        "A missing interaction would tilt the two arms' residuals in opposite ways",
        "the residuals rise along x in one arm and fall in the other",
        "One slope for two arms misses most at both ends of x, and leaves the arms with different spreads.",
        SLOPE_DIFFERENCE,
        "either",
        "plot=residuals_x&x=x&split=arm",
        "Give each arm its own slope",
        _term("x:arm"),
    ),
    Kind.GROUPS: Flaw(
        "Sites that differ in level",
        "Sites that differ in level would have means far from those of their replicates",
        "the means of some sites lie at the edge of their replicates, or beyond",
        _OF_THE_MEAN,
        "between",
        "low",
        "plot=statistic&split=site&stat=mean",
        "Give each site its own intercept",
        _term("(1 | site)"),
    ),
    Kind.SLOPES: Flaw(
        "Sites that differ in slope",
        "Sites that differ in slope would have steeper or flatter lines than their replicates",
        "some sites' own lines are steeper or flatter than those of their replicates",
        "One slope for all sites misses most at both ends of x, which looks like heavy tails.",
        "slope_spread",
        "low",
        "plot=lines&split=site&x=x",
        "Give each site its own slope",
        lambda model, _: replace(model, formula=model.formula.replace("(1 | site)", "(x | site)")),
    ),
    Kind.AUTOCORRELATION: Flaw(
        "Autocorrelation",
        "Autocorrelation would make each residual like the one before",
        "the correlation of each row with the one before, at lag 1, lies above its band",
        "Rows that follow each other hold less information than independent ones, so other statistics stray more too.",
        "autocorrelation",
        "low",
        "plot=autocorrelations",
        "Let each error follow the one before",
        _term("ar(p = 1, cov = TRUE)"),
    ),
    Kind.OVERDISPERSION: Flaw(
        "Overdispersion",
        "Overdispersion would put too many counts at both ends of the rootogram",
        "the rootogram has too many counts at both ends, and too few in the middle",
        "Counts that vary more reach further both ways: more zeros, a larger maximum, and a longer upper tail.",
        "dispersion",
        "low",
        "plot=rootogram",
        "Use the negative binomial",
        _family("negative_binomial"),
    ),
    Kind.UNDERDISPERSION: Flaw(
        "Underdispersion",
        "Underdispersion would put too many counts in the middle of the rootogram",
        "the rootogram has too many counts in the middle, and too few at both ends",
        "Counts that vary less pull in every measure of spread, and both extremes.",
        "dispersion",
        "high",
        "plot=rootogram",
        "Use the binomial, whose counts have a ceiling",
        _binomial,
    ),
    Kind.EXTRA_ZEROS: Flaw(
        "Extra zeros",
        "Extra zeros would put a spike at zero in the rootogram",
        "the rootogram has a spike at zero, with no such excess at one",
        "The extra zeros lie far below the mean, so they raise the variance too, and look like overdispersion.",
        "zeros",
        "low",
        "plot=rootogram",
        "Use the zero-inflated Poisson",
        _family("zero_inflated_poisson"),
    ),
}
