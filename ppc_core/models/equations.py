"""A regression written out in LaTeX."""

from ppc_core.errors import listing
from ppc_core.models.family import Role
from ppc_core.models.regression import Regression


def equations(model: Regression) -> tuple[str, str]:
    """The LaTeX, which holds no user's text, and a plain key to its symbols."""
    family, (mean, *others) = model.family, model.predictors
    assert mean.coefficients
    has_intercept, outcome = mean.coefficients.design.has_intercept, family.equation
    slopes = mean.coefficients.names[has_intercept:]
    terms = [rf"\beta_{{{k}}} x_{{{k}i}}" for k in range(1, len(slopes) + 1)]
    if has_intercept:
        terms.insert(0, r"\beta_0")
    terms = terms if len(slopes) < 4 else [*terms[:2], r"\cdots", terms[-1]]
    key, lines = [f"x{at} is {name}" for at, name in enumerate(slopes, 1)], []
    if mean.offset.any():
        terms.append("o_i")
        key.append("o is the offset")
    if mean.effects:
        terms.append("a_{g(i)}")
        key.append(f"g runs over {listing(model.design.groups)}")
        lines.append(r"a_g \sim \mathrm{Normal}(0, \mathrm{sd})")
    for symbol in (each.parameter.symbol for each in others if each.varies and each.parameter.role is Role.SPREAD):
        outcome = outcome.replace(symbol, f"{symbol}_i")
        lines.append(rf"\log{symbol}_i = z_i^\top \gamma" if model.sigma else rf"{symbol}_i \text{{ known}}")
    if model.sigma:
        key.append(f"z comes from {model.sigma}")
    lines = [rf"y_i \sim {outcome}", rf"{family.link.latex}\mu_i = {' + '.join(terms)}", *lines]
    return r"\begin{gathered}" + r"\\".join(lines) + r"\end{gathered}", listing(key)
