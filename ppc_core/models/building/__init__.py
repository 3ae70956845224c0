"""From formulas and checked columns to a predictor for each of a family's parameters."""

from collections.abc import Mapping

from ppc_core.models.building.draft import Draft
from ppc_core.models.building.means import curve_drafts, linear_drafts
from ppc_core.models.building.others import other_drafts
from ppc_core.models.building.rough_fit import RoughFit, row_information
from ppc_core.models.building.sizes import require_cells, require_coefficients, width_of
from ppc_core.models.family import Family
from ppc_core.models.formulas.columns import Columns
from ppc_core.models.formulas.frame import ModelFrame
from ppc_core.models.outcome import Outcome
from ppc_core.models.predictor import Predictor
from ppc_core.models.starts import robust_sd
from ppc_core.models.support import Support

USUAL_INFLATION, MOST_INFLATION = 1.5, 1000


def build_predictors(
    frame: ModelFrame, family: Family, y: Outcome, columns: Columns, priors: Mapping[str, str]
) -> list[Predictor]:
    """Only a nonlinear formula needs the `priors` here."""
    formula = frame.formula
    if formula.predictors.curve:
        drafts, natural = curve_drafts(formula, family, y, columns, priors)
    else:
        drafts, natural = linear_drafts(formula, family, y, columns)
    drafts += other_drafts(formula, frame.others, family, columns, natural)
    _require_modest(drafts, family)
    if not any(draft.varying for draft in drafts):
        return [draft.predictor for draft in drafts]
    information = row_information(family, y, [draft.predictor for draft in drafts], drafts[0].spreads.unit)
    if drafts[0].rough and family.has_rival_fits and family.support is Support.REAL and not formula.standard_errors:
        information[0] = information[0] * _deflation(drafts[0].rough)
    return [draft.finished(own, not family.has_edge) for draft, own in zip(drafts, information, strict=True)]


def _require_modest(drafts: list[Draft], family: Family) -> None:
    """All predictors together. What the main formula alone exceeds has been refused before its rough fit."""
    by_row = [draft for draft in drafts if draft.predictor.varies]
    coefficients = sum(draft.predictor.coefficients.size for draft in by_row if draft.predictor.coefficients)
    require_cells(len(drafts[0].predictor.offset), coefficients + sum(width_of(draft.varying) for draft in by_row))
    if len(by_row) > 1 or not family.has_sufficient_statistics:
        require_coefficients(coefficients)


def _deflation(rough: RoughFit) -> float:
    """Outliers inflate the rough fit's sd but not a heavy-tailed model's, whose groups know more than they seem to."""
    inflation = rough.residual_sd / max(robust_sd(rough.basis, rough.residuals), rough.residual_sd / MOST_INFLATION)
    return max(1, inflation / USUAL_INFLATION) ** 2
