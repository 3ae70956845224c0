"""A regression written out in LaTeX."""

from ppc_core.errors import listing
from ppc_core.models.curves import CurvePredictor
from ppc_core.models.family import Role
from ppc_core.models.formulas.design_matrix import ONE_VALUE
from ppc_core.models.predictor import Predictor
from ppc_core.models.regression import Regression
from ppc_core.models.wrappers import Autoregressive

MOST_SHOWN = 4  # coefficients


def equations(model: Regression) -> tuple[str, str]:
    """The LaTeX, which holds no user's text, and a plain key to its symbols."""
    family, outcome = model.family, model.family.equation
    means = [each for each in model.predictors if each.parameter.role is Role.MEAN]
    right, lines, key = _sum(means[0])
    index = "ki" if len(means) > 1 else "i"
    if len(means) > 1:
        right = right.replace(r"\beta_0", r"\beta_{0}").replace(r"\beta_{", r"\beta_{k")
        key.append(f"each k of {listing(each.parameter.name for each in means)} has its own coefficients")
    link = family.link.latex if family.has_intercept else ""
    if not family.has_intercept:
        lines.insert(0, rf"{family.link.latex}\Pr(y_i \le k) = c_k - \mu_i")
    if isinstance(family, Autoregressive):
        right += r" + \textstyle\sum_k \rho_k e_{i-k}"
        key.append("e is an earlier row's error, and the weights ρ are named ar")
    for predictor in model.predictors[len(means) :]:
        if predictor.varies:
            symbol = predictor.parameter.symbol
            outcome = outcome.replace(symbol, f"{{{symbol}}}_i")
            modelled = rf"{predictor.parameter.link.latex}{{{symbol}}}_i = z_i^\top \gamma"
            lines.append(modelled if predictor.terms else rf"{symbol}_i \text{{ known}}")
    if sources := list(filter(None, (model.sigma, model.zero_share))):
        key.append(f"z comes from {' or '.join(dict.fromkeys(sources))}")
    for is_so, word in ((model.design.is_truncated, "truncated"), (model.design.censoring, "censored")):
        if is_so:
            outcome += rf"\text{{, {word}}}"
    lines = [rf"y_i \sim {outcome}", rf"{link}\mu_{{{index}}} = {right}", *lines]
    return r"\begin{gathered}" + r"\\".join(lines) + r"\end{gathered}", listing(key)


def _sum(mean: Predictor) -> tuple[str, list[str], list[str]]:
    """The mean's right side, the lines that it needs below, and its key."""
    if isinstance(mean, CurvePredictor):
        return r"f(x_i; \theta)", [], [f"f is the formula's right side, and θ is {listing(mean.expression.names)}"]
    design = mean.coefficients.design if mean.coefficients else ONE_VALUE
    slopes = [each.name for each in design.coefficients if not each.is_intercept]
    terms = [rf"\beta_{{{k}}} x_{{{k}i}}" for k in range(1, len(slopes) + 1)]
    if mean.coefficients and mean.coefficients.size > len(slopes):
        terms.insert(0, r"\beta_0")
    if len(terms) > MOST_SHOWN:
        terms = [*terms[:2], r"\cdots", terms[-1]]
    key, lines = [f"x{at} is {name}" for at, name in enumerate(slopes, 1)], []
    if mean.offset.any():
        terms.append("o_i")
        key.append("o is the offset")
    grouped = [term.varying for term in mean.effects if term.groups]
    if grouped:
        key.append(f"g runs over {listing(dict.fromkeys(each.label for each in grouped))}")
    if any(each.columns != ["1"] for each in grouped):
        terms.append(r"w_i^\top b_{g(i)}")
        key.append(f"w is {listing(dict.fromkeys(column for each in grouped for column in each.columns))}")
        lines.append(r"b_g \sim \mathrm{Normal}(0, \Sigma)")
    elif grouped:
        terms.append("a_{g(i)}")
        lines.append(r"a_g \sim \mathrm{Normal}(0, \mathrm{sd})")
    if smooths := [term.varying.label for term in mean.effects if not term.groups]:
        terms.append("s_i")
        key.append(f"s is the bend of {listing(smooths)}")
    return " + ".join(terms) or "0", lines, key
