"""The predictors that follow the main formula."""

from collections.abc import Mapping

import numpy as np

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.models.building.coefficients import mean_coefficients
from ppc_core.models.building.curve_fit import fit_curve
from ppc_core.models.building.draft import Draft, Spreads, offset_of
from ppc_core.models.building.effects import require_repeats, varying_columns
from ppc_core.models.building.rough_fit import RoughFit
from ppc_core.models.building.sizes import require_categories, require_cells, require_coefficients, width_of
from ppc_core.models.family import Family, Role
from ppc_core.models.formulas.columns import Columns, label
from ppc_core.models.formulas.design_matrix import DesignMatrix, design_matrix
from ppc_core.models.formulas.formula import Formula
from ppc_core.models.links import IDENTITY, Link
from ppc_core.models.outcome import Outcome
from ppc_core.models.posterior import require_size
from ppc_core.models.predictor import Predictor
from ppc_core.models.support import Support

LEAST_DISCRETE_SD = 0.01
ROUNDING = 1e-14  # a residual sd below this share of the values is no spread


def curve_drafts(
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


def linear_drafts(formula: Formula, family: Family, y: Outcome, columns: Columns) -> tuple[list[Draft], Spreads]:
    """One for each parameter that follows the main formula; and the spreads on the natural link's scale."""
    right, drafts = formula.predictors, []
    design, varying = _main_design(formula, family, columns), varying_columns(right, columns)
    if family.support is not Support.COUNT and not formula.standard_errors:
        require_repeats(varying)
    offset, workings = offset_of(right, columns), family.rough_predictors(y)
    require_size(len(workings) * (len(design.names) + sum(each.matrix.shape[1] for each in varying)))
    require_cells(len(offset), len(workings) * (len(design.names) + width_of(varying)))
    if family.support is Support.CATEGORICAL:
        require_categories(len(offset), len(y.levels))
    if not family.has_sufficient_statistics:
        require_coefficients(len(workings) * len(design.names))
    for parameter, working in zip(family.parameters, workings, strict=False):
        rough = RoughFit(working - offset, design, varying)
        is_saturated = len(design.names) == len(working)
        spreads = _spreads(rough.working, None if is_saturated else rough.residual_sd, formula, family, family.link, y)
        prefix = f"{parameter.name}: " if len(workings) > 1 else ""
        coefficients = mean_coefficients(design, rough, spreads, family, parameter, prefix, offset)
        drafts.append(Draft(Predictor(parameter, offset, coefficients), spreads, prefix, varying, rough))
    if family.link != family.natural_link:
        rough = RoughFit(family.natural_link(family.rough_mean(y)), design, varying)
        spreads = _spreads(rough.working, rough.residual_sd, formula, family, family.natural_link, y)
    return drafts, spreads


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
