"""A nonlinear formula's rough fit, by least squares from scattered starts."""

from collections.abc import Container, Mapping

import numpy as np
from scipy import optimize

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.evaluation import did_you_mean
from ppc_core.language.syntax import Node
from ppc_core.models.curves import CurvePredictor, Expression, curve_parameters
from ppc_core.models.family import Parameter
from ppc_core.models.formulas.columns import Columns
from ppc_core.models.formulas.design_matrix import ONE_VALUE
from ppc_core.models.links import IDENTITY
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.terms.coefficients import Coefficients
from ppc_core.progress import repeat_progress

PRIOR_DRAWS, SEARCHES, MOST_EVALUATIONS = 300, 6, 60
SHRUNKEN = (1, 0.1, 0.01, 0.001)  # a vague prior's draws may all be far too large
PRIOR_PULL = 0.01  # of the outcome's sd: just enough to settle a parameter that the data cannot
SD_PER_IQR = 0.74
SAME_FIT = 0.5  # posterior sds


def fit_curve(
    curve: Node,
    parameter: Parameter,
    working: Array,
    columns: Columns,
    priors: Mapping[str, str],
    taken: Container[str],
) -> tuple[CurvePredictor, float]:
    """The predictor, with coordinates that follow the best fit to `working`; and that fit's residual sd."""
    subjects = _subjects(curve_parameters(curve, columns.data), priors, taken, list(columns.data))
    expression = Expression(curve, [subject.name for subject in subjects])
    fixed = [columns.numbers(node) if node.names() else columns.scope.numbers(node)[0] for node in expression.fixed]
    rng = np.random.default_rng(0)
    draws = np.column_stack([subject.prior.draw(rng, PRIOR_DRAWS) for subject in subjects])
    low, middle, high = np.quantile(draws, [0.25, 0.5, 0.75], axis=0)
    widths, pull = SD_PER_IQR * (high - low), PRIOR_PULL * working.std()
    bounds = np.transpose([subject.prior.range for subject in subjects])

    def misfits(values: Array) -> Array:
        repeat_progress()
        errors = expression.results(values, fixed)[-1] - working
        return np.concatenate([errors, pull * np.asinh((values - middle) / widths)], axis=-1)

    def jacobian(values: Array) -> Array:
        by_values = expression.partials(expression.results(values, fixed), np.ones(len(working)))
        return np.vstack([np.transpose(by_values), np.diag(pull / np.hypot(widths, values - middle))])

    candidates = np.vstack([middle, np.ones(len(middle)), draws, draws * rng.choice(SHRUNKEN, draws.shape)])
    candidates = candidates[((candidates > bounds[0]) & (candidates < bounds[1])).all(axis=1)]
    costs = np.array([np.sum(misfits(each) ** 2) for each in candidates])
    starts = [candidates[at] for at in np.argsort(costs)[:SEARCHES] if np.isfinite(costs[at])]
    if not starts:
        raise InputError(
            f"{curve.source} has no value in some rows, wherever the priors put its parameters. Look for a division "
            "by 0, or the log or root of a negative number."
        )
    fits = [
        optimize.least_squares(misfits, start, jacobian, bounds, x_scale="jac", max_nfev=MOST_EVALUATIONS)
        for start in starts
    ]
    best, *others = sorted(fits, key=lambda fit: fit.cost)
    sd = float(np.sqrt(2 * best.cost / max(len(working) - len(subjects), 1)))
    # The rows of `root` are axes of unit posterior precision, as far as the fit is linear.
    root = np.asarray(np.linalg.qr(np.vstack([best.jac / max(sd, pull), np.diag(1 / widths)]), mode="r"))
    rivals = [np.zeros(len(subjects))]
    for place in ((fit.x - best.x) @ root.T for fit in others):
        if min(np.linalg.norm(place - known) for known in rivals) > SAME_FIT:
            rivals.append(place)
    coefficients = Coefficients(ONE_VALUE, subjects, best.x, np.linalg.inv(root).T)
    return CurvePredictor(
        parameter,
        np.zeros(len(working)),
        coefficients=coefficients,
        expression=expression,
        fixed=fixed,
        rivals=np.array(rivals)[1:],
    ), sd


def _subjects(names: list[str], priors: Mapping[str, str], taken: Container[str], columns: list[str]) -> list[Subject]:
    if not names:
        raise InputError(
            "A nonlinear formula needs a parameter: a name that is no column, "
            "such as a in y ~ a * x. For an ordinary formula, turn Nonlinear off."
        )
    for name in names:
        if name in taken:
            raise InputError(f"{name} is a parameter of the family already. Give the formula's another name.")
        if name not in priors:
            raise InputError(
                f"{name} is no column, so it is a parameter and needs a prior, such as normal(0, 10) or "
                f"exponential(1).{did_you_mean(name, columns)}"
            )
    return [Subject(name, (name,), Prior.parse(str(priors[name]), name).within(IDENTITY, name)) for name in names]
