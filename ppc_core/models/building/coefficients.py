"""The main formula's coefficients, with their names, default priors and rough values."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.models.building.draft import Spreads, centring_of
from ppc_core.models.building.rough_fit import RoughFit
from ppc_core.models.family import Family, Parameter
from ppc_core.models.formulas.design_matrix import INTERCEPT, DesignMatrix
from ppc_core.models.links import IDENTITY
from ppc_core.models.priors import Prior, Subject
from ppc_core.models.support import Support
from ppc_core.models.terms.coefficients import CENTRE, COEFFICIENTS, MEAN_KEY, RESERVED, Coefficients

PRIOR_WIDTH = 2.5
LARGEST_REORDERED = 3
FLATTENINGS = (1, 0.9, 0.7, 0.5, 0.25, 0)


def mean_coefficients(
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
        return Coefficients(design, slopes, shift[1:], scale[1:, 1:], centring_of(design)[1:]) if slopes else None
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


def _spellings(term: str) -> list[str]:
    """An interaction's variables may come in any order."""
    variables = term.split(":")
    return [term] if len(variables) > LARGEST_REORDERED else [":".join(order) for order in permutations(variables)]
