"""From formulas and checked columns to a predictor for each of a family's parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.models.curve_fit import fit_curve
from ppc_core.models.effects_building import require_repeats, varying_columns, varying_term
from ppc_core.models.family import Family, Parameter, Role
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.design_matrix import INTERCEPT, ONE_VALUE, DesignMatrix, design_matrix
from ppc_core.models.formulas.formula import Formula, Predictors
from ppc_core.models.formulas.frame import ModelFrame
from ppc_core.models.links import IDENTITY, Link
from ppc_core.models.outcome import Outcome
from ppc_core.models.posterior import require_size
from ppc_core.models.predictor import Predictor
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.rough_fit import RoughFit, row_information
from ppc_core.models.starts import robust_sd
from ppc_core.models.support import Support
from ppc_core.models.terms.coefficients import CENTRE, COEFFICIENTS, MEAN_KEY, RESERVED, Coefficients
from ppc_core.models.terms.varying import Varying

PRIOR_WIDTH = 2.5
LEAST_DISCRETE_SD = 0.01
ROUNDING = 1e-14  # a residual sd below this share of the values is no spread
USUAL_INFLATION, MOST_INFLATION = 1.5, 1000
LARGEST_REORDERED = 3
FLATTENINGS = (1, 0.9, 0.7, 0.5, 0.25, 0)


@dataclass(frozen=True)
class Spreads:
    """On the link's scale. `unit` is the size of one sampler step in the predictor."""

    total: float
    residual: float
    unit: float


ON_ITS_LINK = Spreads(1, 1, 1)  # of a log spread or of log odds


@dataclass(frozen=True)
class Draft:
    """A predictor whose effects wait for what the rows tell about it, which depends on the other parameters."""

    predictor: Predictor
    spreads: Spreads
    prefix: str = ""
    varying: Sequence[Varying] = ()
    rough: RoughFit | None = None

    def finished(self, information: Array, with_estimates: bool) -> Predictor:
        terms, spreads = [], self.spreads
        for at, varying in enumerate(self.varying):
            estimates = self.rough.estimates[at] if self.rough and with_estimates else np.zeros(varying.matrix.shape[1])
            terms.append(varying_term(varying, self.prefix, information, estimates, spreads.total, spreads.unit))
        return replace(self.predictor, effects=tuple(terms))


def build_predictors(
    frame: ModelFrame, family: Family, y: Outcome, columns: Columns, priors: Mapping[str, str]
) -> list[Predictor]:
    """Only a nonlinear formula needs the `priors` here."""
    formula = frame.formula
    if formula.predictors.curve:
        drafts, natural = _curve(formula, family, y, columns, priors)
    else:
        drafts, natural = _linear_means(formula, family, y, columns)
    drafts += _other_drafts(formula, frame.others, family, columns, natural)
    if not any(draft.varying for draft in drafts):
        return [draft.predictor for draft in drafts]
    information = row_information(family, y, [draft.predictor for draft in drafts], drafts[0].spreads.unit)
    if drafts[0].rough and family.has_rival_fits and family.support is Support.REAL and not formula.standard_errors:
        information[0] = information[0] * _deflation(drafts[0].rough)
    return [draft.finished(own, not family.has_edge) for draft, own in zip(drafts, information, strict=True)]


def _curve(
    formula: Formula, family: Family, y: Outcome, columns: Columns, priors: Mapping[str, str]
) -> tuple[list[Draft], Spreads]:
    working, *others = family.rough_predictors(y)
    if others or not family.has_intercept or not formula.predictors.curve:
        raise InputError(f"The {family.name} family takes no nonlinear formula.")
    taken = [parameter.name for parameter in family.parameters[1:]]
    predictor, sd = fit_curve(formula.predictors.curve, family.parameters[0], working, columns, priors, taken)
    natural = family.natural_link(family.rough_mean(y))
    if family.link != family.natural_link:
        fitted = family.natural_link(family.link.inverse(predictor.at_start()).value)
        sd = float(np.sqrt(np.mean(np.nan_to_num(natural - fitted, posinf=0, neginf=0) ** 2)))
    spreads = _spreads(natural, sd, formula, family, family.natural_link, y)
    return [Draft(predictor, spreads)], spreads


def _linear_means(formula: Formula, family: Family, y: Outcome, columns: Columns) -> tuple[list[Draft], Spreads]:
    """One for each parameter that follows the main formula; and the spreads on the natural link's scale."""
    right, drafts = formula.predictors, []
    design, varying = _main_design(formula, family, columns), varying_columns(right, columns)
    if family.support is not Support.COUNT and not formula.standard_errors:
        require_repeats(varying)
    offset, workings = _offset(right, columns), family.rough_predictors(y)
    require_size(len(workings) * (len(design.names) + sum(each.matrix.shape[1] for each in varying)))
    for parameter, working in zip(family.parameters, workings, strict=False):
        rough = RoughFit(working - offset, design, varying)
        is_saturated = len(design.names) == len(working)
        spreads = _spreads(rough.working, None if is_saturated else rough.residual_sd, formula, family, family.link, y)
        prefix = f"{parameter.name}: " if len(workings) > 1 else ""
        coefficients = _coefficients(design, rough, spreads, family, parameter, prefix, offset)
        drafts.append(Draft(Predictor(parameter, offset, coefficients), spreads, prefix, varying, rough))
    if family.link != family.natural_link:
        rough = RoughFit(family.natural_link(family.rough_mean(y)), design, varying)
        spreads = _spreads(rough.working, rough.residual_sd, formula, family, family.natural_link, y)
    return drafts, spreads


def _offset(right: Predictors, columns: Columns) -> Array:
    return sum((columns.fixed_numbers(node, "An offset") for node in right.offsets), np.zeros(len(columns.data)))


def _main_design(formula: Formula, family: Family, columns: Columns) -> DesignMatrix:
    terms = formula.predictors.terms
    if not family.has_intercept:  # its factors are coded as beside one
        terms = ((), *filter(None, terms))
    if not terms:
        raise InputError("The formula has no term. Keep the intercept, as in y ~ 1.")
    design = design_matrix(columns, terms)
    if not design.names:
        raise InputError("Every column of the formula is 0 in the rows used. Keep the intercept, as in y ~ 1.")
    estimates_spread = family.has(Role.SPREAD) and not formula.standard_errors
    design.require_at_most(len(design.values) - 1 if estimates_spread else len(design.values))
    return design


def _spreads(
    working: Array, residual_sd: float | None, formula: Formula, family: Family, link: Link, y: Outcome
) -> Spreads:
    """`residual_sd` is None where there are as many coefficients as rows."""
    if family.support.is_discrete:
        # Log rates and log odds have a scale of their own. Plain rates and chances take that of the data.
        total = float(np.sqrt(np.mean(working**2))) if link == IDENTITY else 1.0
        return Spreads(total, max(residual_sd or 0, LEAST_DISCRETE_SD), total)
    total = float(working.std(ddof=1))
    if y.censored is not None:
        total /= np.mean(y.censored == 0)  # censoring hides part of the spread
    if residual_sd is None:
        return Spreads(total, total, total)
    if not residual_sd > max(ROUNDING * np.abs(working).max(), 1e-100):
        raise InputError(f"The predictors give {label(formula.outcome)} exactly, so there is no spread to model.")
    return Spreads(total or residual_sd, residual_sd, residual_sd)


def _coefficients(
    design: DesignMatrix,
    rough: RoughFit,
    spreads: Spreads,
    family: Family,
    parameter: Parameter,
    prefix: str,
    offset: Array,
) -> Coefficients | None:
    subjects = _coefficient_subjects(design, rough, spreads.total, family, prefix)
    shift, scale = _possible_coefficients(design, rough, family, offset), spreads.unit * rough.back.T
    if not family.has_intercept:
        slopes = subjects[1:]
        return Coefficients(design, slopes, shift[1:], scale[1:, 1:], _centring(design)[1:]) if slopes else None
    if parameter.usual:
        if not design.has_intercept:
            raise InputError(f"The {family.name} family needs an intercept, by which its components are ordered.")
        shift[0] += parameter.usual * spreads.residual
    if not design.has_intercept:
        return Coefficients(design, subjects, shift, scale)
    if len(subjects) > 1:
        return Coefficients(design, subjects, shift, scale, centre=(prefix + CENTRE, CENTRE))
    if prefix:
        return Coefficients(design, subjects, shift, scale)
    if parameter.link == IDENTITY:
        if family.support not in (Support.POSITIVE, Support.NON_NEGATIVE):  # or else it may be a mean of logs
            subjects[0] = replace(subjects[0], keys=(*subjects[0].keys, MEAN_KEY))
        return Coefficients(design, subjects, shift, scale)
    keys = (MEAN_KEY, "rate") if family.support.is_discrete else (MEAN_KEY,)
    return Coefficients(
        design, subjects, shift, scale, mean=replace(subjects[0], name=MEAN_KEY, keys=keys, link=parameter.link)
    )


def _coefficient_subjects(
    design: DesignMatrix, rough: RoughFit, total_sd: float, family: Family, prefix: str
) -> list[Subject]:
    """Priors are scaled by each column's sd apart from the others, so that they stay weak for correlated ones."""
    size = total_sd if design.has_intercept else max(total_sd, float(np.sqrt(np.mean(rough.working**2))))
    taken = {INTERCEPT, *RESERVED, *(name for each in family.parameters[1:] for name in (each.name, each.kind))}
    subjects = []
    for column, inverse_sd in zip(design.coefficients, np.linalg.norm(rough.back, axis=1), strict=True):
        name, term = column.name, column.term
        if column.is_intercept:
            prior = Prior("normal", (float(rough.working.mean()), PRIOR_WIDTH * total_sd))
        else:
            prior = Prior("normal", (0, float(PRIOR_WIDTH * size * inverse_sd)))
            if term in taken:
                name, term = f"`{term}`{name.removeprefix(term)}", f"`{term}`"
        keys = (prefix + name, prefix + term, name, *_spellings(term), COEFFICIENTS)
        subjects.append(Subject(prefix + name, keys, prior))
    return subjects


def _possible_coefficients(design: DesignMatrix, rough: RoughFit, family: Family, offset: Array) -> Array:
    """The rough fit's, flattened as far as it takes for every row's mean to be possible."""
    if not family.has_edge:
        return rough.coefficients.copy()
    flat = rough.back @ rough.basis.mean(axis=0) * rough.working.mean()
    for share in FLATTENINGS:
        coefficients = flat + share * (rough.coefficients - flat)
        means = family.link.inverse(design.values @ coefficients + offset).value
        if ((family.natural_link.lower <= means) & (means <= family.natural_link.upper)).all():
            return coefficients
    raise InputError(
        f"With the {family.link.name} link, this formula gives some rows an impossible mean. Keep the intercept, or "
        f"use the {family.natural_link.name} link."
    )


def _centring(design: DesignMatrix) -> Array:
    """From a value at the columns' means, and slopes, to an intercept and those slopes."""
    centring = np.eye(len(design.names))
    centring[1:, 0] = -design.values[:, 1:].mean(axis=0)
    return centring


def _spellings(term: str) -> list[str]:
    """An interaction's variables may come in any order."""
    variables = term.split(":")
    return [term] if len(variables) > LARGEST_REORDERED else [":".join(order) for order in permutations(variables)]


def _other_drafts(
    formula: Formula, others: Mapping[Role, Predictors], family: Family, columns: Columns, spreads: Spreads
) -> list[Draft]:
    if formula.standard_errors and (not family.takes_known_errors or Role.SPREAD in others):
        raise InputError("Known standard errors, se(), go with the normal or student_t family and no sigma.")
    if Role.SPREAD in others and not family.has(Role.SPREAD):
        raise InputError(f"The {family.name} family has no spread of its own, so it takes no sigma.")
    if Role.ZERO_SHARE in others and not family.has(Role.ZERO_SHARE):
        raise InputError(f"The {family.name} family has no zero_share. Choose a zero-inflated or hurdle family.")
    drafts = []
    for parameter in (each for each in family.parameters if each.role is not Role.MEAN):
        right = others.get(parameter.role, Predictors())
        if formula.standard_errors and parameter.role is Role.SPREAD:
            errors = columns.fixed_numbers(formula.standard_errors, "A standard error")
            columns.require(errors > 0, formula.standard_errors, errors, "standard errors are above 0")
            drafts.append(Draft(Predictor(parameter, np.log(errors)), ON_ITS_LINK))
        else:
            prefix, varying = f"{parameter.link.name} {parameter.name}: ", varying_columns(right, columns)
            require_repeats(varying)
            coefficients = _other_coefficients(parameter, right, prefix, columns, spreads)
            offset = np.zeros(1) if coefficients.design is ONE_VALUE else _offset(right, columns)
            offset -= offset.mean()  # the parameter is its value at the means, of the offset too
            drafts.append(Draft(Predictor(parameter, offset, coefficients), ON_ITS_LINK, prefix, varying))
    return drafts


def _other_coefficients(
    parameter: Parameter, right: Predictors, prefix: str, columns: Columns, spreads: Spreads
) -> Coefficients:
    """One value for all rows, one for each level of a factor, or one whose link is linear in centred predictors."""
    name, link = parameter.name, parameter.link
    prior = Prior(*parameter.default_prior(spreads.total, spreads.residual))
    shared = Subject(name, (name, parameter.kind or name), prior, link)
    start = link(np.array([parameter.start(spreads.residual)], dtype=float))
    terms = [term for term in right.terms if term]
    if not (terms or right.groupings or right.offsets):
        return Coefficients(ONE_VALUE, [shared], start, np.eye(1))
    if len(terms) == 1 == len(terms[0]) and isinstance(factor := columns.predictor(terms[0][0]), Categories):
        names = [f"{name}[{level}]" for level in factor.levels]
        levels = [replace(shared, name=each, keys=(each, *shared.keys)) for each in names]
        return Coefficients(design_matrix(columns, terms), levels, start.repeat(len(levels)), np.eye(len(levels)))
    design = design_matrix(columns, [(), *terms])
    back, subjects, centring = design.orthonormalised[1], [shared], _centring(design)
    for column, inverse_sd in zip(design.coefficients[1:], np.linalg.norm(back[1:], axis=1), strict=True):
        keys = prefix + column.name, prefix + column.term
        subjects.append(Subject(keys[0], keys, Prior("normal", (0, float(inverse_sd)))))
    return Coefficients(design, subjects, start * np.eye(len(subjects))[0], back.T @ np.linalg.inv(centring), centring)


def _deflation(rough: RoughFit) -> float:
    """Outliers inflate the rough fit's sd but not a heavy-tailed model's, whose groups know more than they seem to."""
    inflation = rough.residual_sd / max(robust_sd(rough.basis, rough.residuals), rough.residual_sd / MOST_INFLATION)
    return max(1, inflation / USUAL_INFLATION) ** 2
