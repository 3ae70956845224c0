"""Each family as brms has it."""

from typing import NamedTuple

from ppc_core.models.family import Family, Parameter, Role


class RFamily(NamedTuple):
    """`mean` and `variance` are R code in brms's names for the parameters. `spread` is that of ours called phi."""

    name: str
    mean: str = "mu"
    variance: str = ""
    spread: str = "phi"


def _with_zeros(name: str, share: str, mean: str, square: str) -> RFamily:
    """From the mean and the mean square of the other part."""
    whole = f"(1 - {share}) * {mean}"
    return RFamily(name, whole, f"(1 - {share}) * {square} - ({whole})^2", "shape")


POISSON_SQUARE, NEGATIVE_BINOMIAL_SQUARE = "(mu + mu^2)", "(mu + mu^2 / shape + mu^2)"
POISSON_ABOVE, NEGATIVE_BINOMIAL_ABOVE = "(1 - exp(-mu))", "(1 - (shape / (shape + mu))^shape)"  # the chance of y > 0
LOGNORMAL_MEAN = "exp(mu + sigma^2 / 2)"
BINOMIAL_VARIANCE = "trials * mu * (1 - mu)"
NEGATIVE_BINOMIAL = RFamily("negbinomial", variance="mu + mu^2 / shape", spread="shape")
R_FAMILIES = {
    "normal": RFamily("gaussian", variance="sigma^2"),
    "student_t": RFamily("student", variance="sigma^2"),
    "skew_normal": RFamily("skew_normal", variance="sigma^2"),
    "normal_mixture": RFamily(
        "gaussian",
        "theta1 * mu1 + (1 - theta1) * mu2",
        "theta1 * sigma1^2 + (1 - theta1) * sigma2^2 + theta1 * (1 - theta1) * (mu1 - mu2)^2",
    ),
    "lognormal": RFamily("lognormal", LOGNORMAL_MEAN, "expm1(sigma^2) * exp(2 * mu + sigma^2)"),
    "gamma": RFamily("Gamma", variance="mu^2 / shape"),
    "exponential": RFamily("exponential", variance="mu^2"),
    "weibull": RFamily("weibull", variance="mu^2 * (gamma(1 + 2 / shape) / gamma(1 + 1 / shape)^2 - 1)"),
    "beta": RFamily("Beta", variance="mu * (1 - mu) / (1 + phi)"),
    "poisson": RFamily("poisson", variance="mu"),
    "negative_binomial": NEGATIVE_BINOMIAL,
    "nbinom1": NEGATIVE_BINOMIAL,  # the nearest
    "zero_inflated_poisson": _with_zeros("zero_inflated_poisson", "zi", "mu", POISSON_SQUARE),
    "zero_inflated_negative_binomial": _with_zeros("zero_inflated_negbinomial", "zi", "mu", NEGATIVE_BINOMIAL_SQUARE),
    "hurdle_poisson": _with_zeros(
        "hurdle_poisson", "hu", f"mu / {POISSON_ABOVE}", f"{POISSON_SQUARE} / {POISSON_ABOVE}"
    ),
    "hurdle_negative_binomial": _with_zeros(
        "hurdle_negbinomial",
        "hu",
        f"mu / {NEGATIVE_BINOMIAL_ABOVE}",
        f"{NEGATIVE_BINOMIAL_SQUARE} / {NEGATIVE_BINOMIAL_ABOVE}",
    ),
    "hurdle_gamma": _with_zeros("hurdle_gamma", "hu", "mu", "(mu^2 / shape + mu^2)"),
    "hurdle_lognormal": _with_zeros("hurdle_lognormal", "hu", LOGNORMAL_MEAN, "exp(2 * mu + 2 * sigma^2)"),
    "bernoulli": RFamily("bernoulli", variance="mu * (1 - mu)"),
    "binomial": RFamily("binomial", "trials * mu", BINOMIAL_VARIANCE),
    "beta_binomial": RFamily("beta_binomial", "trials * mu", f"{BINOMIAL_VARIANCE} * (phi + trials) / (phi + 1)"),
    "cumulative": RFamily("cumulative"),
    "categorical": RFamily("categorical"),
}


def parameter_name(family: Family, parameter: Parameter) -> str:
    """What brms calls it. Categories go by their codes."""
    if family.name == "categorical":
        return f"mu{family.parameters.index(parameter) + 2}"
    if parameter.role is Role.ZERO_SHARE:
        return "hu" if family.name.startswith("hurdle") else "zi"
    return R_FAMILIES[family.name].spread if parameter.name == "phi" else parameter.name
