"""Coordinates and default priors from a rough least-squares fit, so that data in any units sample alike."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.language.syntax import Node
from ppc_core.models.columns import Columns, label
from ppc_core.models.coordinates import Coordinates
from ppc_core.models.design_matrix import INTERCEPT, design_matrix
from ppc_core.models.families import Family, Outcome
from ppc_core.models.formula import Formula
from ppc_core.models.likelihoods import Linear
from ppc_core.models.parts import GroupEffects, Part, constant_part, known_part, spread_part
from ppc_core.models.prior_choice import RESERVED
from ppc_core.models.priors import UNCONSTRAIN, Prior
from ppc_core.models.starts import robust_sd

PRIOR_WIDTH = 2.5
USUAL_INFLATION, MOST_INFLATION = 1.5, 1000


@dataclass(frozen=True)
class Spreads:
    """On the link scale. `unit` is the size of one sampler step in eta."""

    total: float
    residual: float
    unit: float


def standardise(
    formula: Formula, family: Family, spread: Node | None, outcome: Outcome, columns: Columns
) -> Coordinates:
    predictors = formula.predictors
    if not predictors.terms:
        raise InputError("The formula has no term. Keep the intercept, as in y ~ 1.")
    design = design_matrix(columns, predictors.terms)
    names, matrix = design.names, design.values
    if not names:
        raise InputError("Every column of the formula is 0 in the rows used. Keep the intercept, as in y ~ 1.")
    estimates_spread = family.has_spread and not formula.standard_errors
    design.require_at_most(len(matrix) - 1 if estimates_spread else len(matrix))
    basis, back = design.orthonormalised()
    offset = sum((columns.numbers(node) for node in predictors.offsets), np.zeros(len(matrix)))
    working = family.on_link_scale(outcome) - offset
    projection = working @ basis / len(working)
    residuals = working - basis @ projection
    groupings = [columns.categories(variable) for variable in predictors.groups]
    if family.kind != "count" and not formula.standard_errors:
        _require_repeats(predictors.groups, groupings)
    residual_sd, group_means = _within_groups(residuals, len(names), groupings)
    if family.kind in ("count", "binary"):
        spreads = Spreads(1, max(residual_sd, 0.01), 1)
    elif formula.standard_errors and len(names) == len(matrix):
        spreads = Spreads(*[float(working.std(ddof=1))] * 3)
    elif residual_sd > max(1e-14 * np.abs(working).max(), 1e-100):
        spreads = Spreads(float(working.std(ddof=1)) or residual_sd, residual_sd, residual_sd)
    else:
        raise InputError(f"The predictors give {label(formula.outcome)} exactly, so there is no spread to model.")

    extras = _extras(formula, family, spread, columns, spreads)
    has_intercept = predictors.terms[0] == ()
    taken = {INTERCEPT, *RESERVED, *(name for part in extras for name in part.names)}
    names, terms = (
        [f"`{name}`" if name in taken and at >= has_intercept else name for at, name in enumerate(each)]
        for each in (names, design.terms)
    )
    priors = _coefficient_priors(working, back, spreads.total, has_intercept)
    mean = Part(names, terms, priors, back @ projection, spreads.unit * back.T, Linear(offset, matrix))
    information = _information(family, outcome, extras, spreads.unit) if groupings else np.zeros(0)
    if groupings and family.has_rival_fits and estimates_spread and family.kind == "real":
        # Outliers inflate the rough fit's sd but not a heavy-tailed model's, whose groups know more than they seem to.
        inflation = residual_sd / max(robust_sd(basis, residuals), residual_sd / MOST_INFLATION)
        information *= max(1, inflation / USUAL_INFLATION) ** 2
    effects = [
        GroupEffects(variable, groups, information @ groups.indicators, means / spreads.unit)
        for variable, groups, means in zip(predictors.groups, groupings, group_means, strict=True)
    ]
    return Coordinates([mean, *extras], effects, spreads.unit, spreads.total, design.aliased)


def _require_repeats(variables: tuple[Node, ...], groupings: list[Categories]) -> None:
    """Only counts and known errors have a spread of their own, against which single rows could differ."""
    for variable, groups in zip(variables, groupings, strict=True):
        if groups.sizes.max() == 1:
            raise InputError(
                f"{label(variable)} differs in every row used, so its groups cannot be told from the noise. Remove "
                f"(1 | {variable.source}), or use a column whose values repeat."
            )


def _within_groups(residuals: Array, coefficients: int, groupings: list[Categories]) -> tuple[float, list[Array]]:
    """The residual sd, without the groups' means where enough rows remain to tell; and those means."""
    freedom, means = len(residuals) - coefficients, []
    for groups in groupings:
        means.append(groups.means(residuals))
        if freedom > 1.2 * len(groups.levels) + 2:
            residuals, freedom = residuals - means[-1][groups.codes], freedom - len(groups.levels)
    return float(np.sqrt(residuals @ residuals / max(freedom, 1))), means


def _coefficient_priors(working: Array, back: Array, total_sd: float, has_intercept: bool) -> list[Prior]:
    """Scaled by each column's sd apart from the others, so that they stay weak for correlated predictors."""
    size = total_sd if has_intercept else max(total_sd, float(np.sqrt(np.mean(working**2))))
    priors = [Prior("normal", (0, PRIOR_WIDTH * size * inverse_sd)) for inverse_sd in np.linalg.norm(back, axis=1)]
    return [Prior("normal", (float(working.mean()), PRIOR_WIDTH * total_sd)), *priors[1:]] if has_intercept else priors


def _extras(formula: Formula, family: Family, spread: Node | None, columns: Columns, spreads: Spreads) -> list[Part]:
    parts = [
        constant_part(
            extra.name,
            extra.prior(spreads.total, spreads.residual),
            UNCONSTRAIN[extra.domain](np.array([extra.start(spreads.residual)], dtype=float)),
        )
        for extra in family.extras
    ]
    if formula.standard_errors:
        if family.name not in ("normal", "student_t") or spread:
            raise InputError("Known standard errors, se(), go with the normal or student_t family and no sigma.")
        errors = columns.numbers(formula.standard_errors)
        columns.require(errors > 0, formula.standard_errors, errors, "standard errors are above 0")
        parts[0] = known_part(np.log(errors))
    elif spread:
        if not family.has_spread:
            raise InputError(f"The {family.name} family has no spread of its own, so it takes no sigma.")
        parts[0] = spread_part(parts[0], spread, columns)
    return parts


def _information(family: Family, outcome: Outcome, extras: list[Part], unit: float) -> Array:
    """Roughly what each observation tells about its eta, in units: the curvature at the value that fits it best."""
    values, step = family.constrain([part.linear(part.shift) for part in extras]), 1e-3 * unit
    eta = family.on_link_scale(outcome)
    below, above = (family.kernel(outcome, eta + shift, *values)[1] for shift in (-step, step))
    return unit**2 * np.maximum((below - above) / (2 * step), 0)
