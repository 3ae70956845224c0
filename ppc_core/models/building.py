"""From formulas and checked columns to a predictor for each of a family's parameters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.models.family import Family, Parameter, Role
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.design_matrix import INTERCEPT, ONE_VALUE, DesignMatrix, design_matrix
from ppc_core.models.formulas.formula import Formula, Predictors
from ppc_core.models.outcome import Outcome
from ppc_core.models.predictor import Predictor
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.rough_fit import RoughFit
from ppc_core.models.starts import robust_sd
from ppc_core.models.support import Support
from ppc_core.models.terms.coefficients import CENTRE, COEFFICIENTS, RESERVED, Coefficients
from ppc_core.models.terms.effects import Effects
from ppc_core.models.terms.varying import Varying

PRIOR_WIDTH = 2.5
LEAST_DISCRETE_SD = 0.01
ROUNDING = 1e-14  # a residual sd below this share of the values is no spread
USUAL_INFLATION, MOST_INFLATION = 1.5, 1000
LARGEST_REORDERED = 3


@dataclass(frozen=True)
class Spreads:
    """On the link's scale. `unit` is the size of one sampler step in the predictor."""

    total: float
    residual: float
    unit: float


def build_predictors(
    formula: Formula, others: Mapping[Role, Predictors], family: Family, y: Outcome, columns: Columns
) -> list[Predictor]:
    """`others` are the formulas of the parameters beside the mean."""
    right = formula.predictors
    estimates_spread = family.has(Role.SPREAD) and not formula.standard_errors
    design = _main_design(right, columns, estimates_spread)
    offset = sum((columns.numbers(node) for node in right.offsets), np.zeros(len(y.values)))
    varying = [Varying(label(node), design_matrix(columns, [()]), columns.categories(node)) for node in right.groups]
    if family.support is not Support.COUNT and not formula.standard_errors:
        _require_repeats(varying)
    rough = RoughFit(family.rough_predictors(y)[0] - offset, design, varying)
    spreads = _spreads(rough, formula, family)
    extras = _other_predictors(formula, others, family, columns, spreads)
    taken = {name for extra in extras if extra.coefficients for name in extra.coefficients.names}
    mean = Predictor(family.parameters[0], offset, _coefficients(design, rough, spreads, taken))
    if varying:
        information = _information(family, y, extras, spreads.unit)
        if family.has_rival_fits and estimates_spread and family.support is Support.REAL:
            information *= _deflation(rough)
        effects = zip(varying, rough.estimates, strict=True)
        terms = tuple(Effects(each, information, estimates, spreads.total, spreads.unit) for each, estimates in effects)
        mean = replace(mean, effects=terms)
    return [mean, *extras]


def _main_design(right: Predictors, columns: Columns, estimates_spread: bool) -> DesignMatrix:
    if not right.terms:
        raise InputError("The formula has no term. Keep the intercept, as in y ~ 1.")
    design = design_matrix(columns, right.terms)
    if not design.names:
        raise InputError("Every column of the formula is 0 in the rows used. Keep the intercept, as in y ~ 1.")
    design.require_at_most(len(design.values) - 1 if estimates_spread else len(design.values))
    return design


def _require_repeats(effects: list[Varying]) -> None:
    """Only counts and known errors have a spread of their own, against which single rows could differ."""
    for varying in effects:
        if varying.groups.sizes.max() == 1:
            raise InputError(
                f"{varying.label} differs in every row used, so its groups cannot be told from the noise. Remove "
                f"(1 | {varying.label}), or use a column whose values repeat."
            )


def _spreads(rough: RoughFit, formula: Formula, family: Family) -> Spreads:
    if family.support.is_discrete:
        return Spreads(1, max(rough.residual_sd, LEAST_DISCRETE_SD), 1)
    total = float(rough.working.std(ddof=1))
    if formula.standard_errors and len(rough.coefficients) == len(rough.working):
        return Spreads(total, total, total)
    if not rough.residual_sd > max(ROUNDING * np.abs(rough.working).max(), 1e-100):
        raise InputError(f"The predictors give {label(formula.outcome)} exactly, so there is no spread to model.")
    return Spreads(total or rough.residual_sd, rough.residual_sd, rough.residual_sd)


def _coefficients(design: DesignMatrix, rough: RoughFit, spreads: Spreads, taken: set[str]) -> Coefficients:
    """Priors are scaled by each column's sd apart from the others, so that they stay weak for correlated ones."""
    size = spreads.total if design.has_intercept else max(spreads.total, float(np.sqrt(np.mean(rough.working**2))))
    subjects, taken = [], {INTERCEPT, *RESERVED, *taken}
    for at, (column, inverse_sd) in enumerate(
        zip(design.coefficients, np.linalg.norm(rough.back, axis=1), strict=True)
    ):
        name, term = column.name, column.term
        if at == 0 and design.has_intercept:
            prior = Prior("normal", (float(rough.working.mean()), PRIOR_WIDTH * spreads.total))
        else:
            prior = Prior("normal", (0, float(PRIOR_WIDTH * size * inverse_sd)))
            name, term = (f"`{each}`" if each in taken else each for each in (name, term))
        subjects.append(Subject(name, (name, *_spellings(term), COEFFICIENTS), prior))
    centre = CENTRE if design.has_intercept and len(subjects) > 1 else ""
    return Coefficients(design, subjects, rough.coefficients, spreads.unit * rough.back.T, centre=centre)


def _spellings(term: str) -> list[str]:
    """An interaction's variables may come in any order."""
    variables = term.split(":")
    return [term] if len(variables) > LARGEST_REORDERED else [":".join(order) for order in permutations(variables)]


def _other_predictors(
    formula: Formula, others: Mapping[Role, Predictors], family: Family, columns: Columns, spreads: Spreads
) -> list[Predictor]:
    if formula.standard_errors and (not family.takes_known_errors or Role.SPREAD in others):
        raise InputError("Known standard errors, se(), go with the normal or student_t family and no sigma.")
    if Role.SPREAD in others and not family.has(Role.SPREAD):
        raise InputError(f"The {family.name} family has no spread of its own, so it takes no sigma.")
    predictors = []
    for parameter in family.parameters[1:]:
        if formula.standard_errors and parameter.role is Role.SPREAD:
            errors = columns.numbers(formula.standard_errors)
            columns.require(errors > 0, formula.standard_errors, errors, "standard errors are above 0")
            predictors.append(Predictor(parameter, np.log(errors)))
        else:
            predictors.append(_other_predictor(parameter, others.get(parameter.role), columns, spreads))
    return predictors


def _other_predictor(parameter: Parameter, right: Predictors | None, columns: Columns, spreads: Spreads) -> Predictor:
    """One value for all rows, one for each level of a factor, or one whose link is linear in centred predictors."""
    name, link = parameter.name, parameter.link
    shared = Subject(name, (name,), Prior(*parameter.default_prior(spreads.total, spreads.residual)), link)
    start = link(np.array([parameter.start(spreads.residual)], dtype=float))
    terms = [term for term in right.terms if term] if right else []
    if right and (right.groups or right.offsets):
        raise InputError("sigma takes plain predictors: name the column, without (1 | …) or offset().")
    if not terms:
        return Predictor(parameter, np.zeros(1), Coefficients(ONE_VALUE, [shared], start, np.eye(1)))
    offset = np.zeros(len(columns.data))
    if len(terms) == len(terms[0]) == 1 and isinstance(factor := columns.predictor(terms[0][0]), Categories):
        levels = [replace(shared, name=f"{name}[{level}]", keys=(f"{name}[{level}]", name)) for level in factor.levels]
        by_level = Coefficients(design_matrix(columns, terms), levels, start.repeat(len(levels)), np.eye(len(levels)))
        return Predictor(parameter, offset, by_level)
    design = design_matrix(columns, [(), *terms])
    back, subjects = design.orthonormalised[1], [shared]
    for column, inverse_sd in zip(design.coefficients[1:], np.linalg.norm(back[1:], axis=1), strict=True):
        keys = tuple(f"{link.name} {name}: {each}" for each in (column.name, column.term))
        subjects.append(Subject(keys[0], keys, Prior("normal", (0, float(inverse_sd)))))
    centring = np.eye(len(subjects))
    centring[1:, 0] = -design.values[:, 1:].mean(axis=0)
    shift, scale = start * np.eye(len(subjects))[0], back.T @ np.linalg.inv(centring)
    return Predictor(parameter, offset, Coefficients(design, subjects, shift, scale, centring))


def _information(family: Family, y: Outcome, extras: list[Predictor], unit: float) -> Array:
    """Roughly what each row tells about its mean: the curvature at the value that fits it best."""
    best, others, step = family.rough_predictors(y)[0], [each.at_start() for each in extras], 1e-3 * unit
    below, above = (family.log_density(y, best + shift, *others)[1] for shift in (-step, step))
    return np.maximum((below - above) / (2 * step), 0)


def _deflation(rough: RoughFit) -> float:
    """Outliers inflate the rough fit's sd but not a heavy-tailed model's, whose groups know more than they seem to."""
    inflation = rough.residual_sd / max(robust_sd(rough.basis, rough.residuals), rough.residual_sd / MOST_INFLATION)
    return max(1, inflation / USUAL_INFLATION) ** 2
