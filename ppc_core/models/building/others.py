"""The predictors of the parameters beside the mean: spreads, shares of zeros and shapes."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ppc_core.errors import InputError
from ppc_core.language.categories import Categories
from ppc_core.models.building.draft import ON_ITS_LINK, Draft, Spreads, centring_of, offset_of
from ppc_core.models.building.effects import require_repeats, varying_columns
from ppc_core.models.family import Family, Parameter, Role
from ppc_core.models.formulas.columns import Columns
from ppc_core.models.formulas.design_matrix import ONE_VALUE, design_matrix
from ppc_core.models.formulas.formula import Formula, Predictors
from ppc_core.models.predictor import Predictor
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.terms.coefficients import Coefficients


def other_drafts(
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
            offset = np.zeros(1) if coefficients.design is ONE_VALUE else offset_of(right, columns)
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
    back, subjects, centring = design.orthonormalised[1], [shared], centring_of(design)
    for column, inverse_sd in zip(design.coefficients[1:], np.linalg.norm(back[1:], axis=1), strict=True):
        keys = prefix + column.name, prefix + column.term
        subjects.append(Subject(keys[0], keys, Prior("normal", (0, float(inverse_sd)))))
    return Coefficients(design, subjects, start * np.eye(len(subjects))[0], back.T @ np.linalg.inv(centring), centring)
