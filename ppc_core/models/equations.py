"""A regression written out in LaTeX."""

from ppc_core.errors import listing
from ppc_core.models.regression import Regression

LINKS = {"identity": "", "log": r"\log", "logit": r"\operatorname{logit}"}


def equations(model: Regression) -> tuple[str, str]:
    """The LaTeX, which holds no user's text, and a plain key to its symbols."""
    family, layout = model.family, model.layout
    mean, outcome = layout.parts[0], family.equation
    slopes = mean.names[layout.has_intercept :]
    terms = [r"\beta_0"] * layout.has_intercept + [rf"\beta_{{{k}}} x_{{{k}i}}" for k in range(1, len(slopes) + 1)]
    terms = terms if len(slopes) < 4 else [*terms[:2], r"\cdots", terms[-1]]
    key, lines = [f"x{at} is {name}" for at, name in enumerate(slopes, 1)], []
    if mean.linear.base.any():
        terms.append("o_i")
        key.append("o is the offset")
    if layout.effects:
        terms.append("a_{g(i)}")
        key.append(f"g runs over {listing(model.design.groups)}")
        lines.append(r"a_g \sim \mathrm{Normal}(0, \mathrm{sd})")
    if family.has_spread and len(layout.parts[1].linear.base) > 1:
        symbol = family.extras[0].symbol
        outcome = outcome.replace(symbol, f"{symbol}_i")
        lines.append(rf"\log{symbol}_i = z_i^\top \gamma" if model.sigma else rf"{symbol}_i \text{{ known}}")
        key += [f"z comes from {model.sigma}"] * bool(model.sigma)
    lines = [rf"y_i \sim {outcome}", rf"{LINKS[family.link]}\mu_i = {' + '.join(terms)}", *lines]
    return r"\begin{gathered}" + r"\\".join(lines) + r"\end{gathered}", listing(key)
