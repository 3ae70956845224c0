"""From a formula's groupings and smooths to their columns, and on to terms."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ppc_core.errors import InputError
from ppc_core.language.syntax import Node
from ppc_core.limits import MAX_VARYING_COLUMNS
from ppc_core.models.building.sizes import require_cells, width_of
from ppc_core.models.formulas.bases import USUAL_SMOOTH_SIZE, smooth_basis, whole_argument
from ppc_core.models.formulas.columns import Columns, group_label
from ppc_core.models.formulas.design_matrix import Coefficient, DesignMatrix, design_matrix
from ppc_core.models.formulas.formula import Predictors, smooth_arguments
from ppc_core.models.terms.effects import Effects
from ppc_core.models.terms.slopes import Slopes
from ppc_core.models.terms.varying import Varying, VaryingTerm


def varying_columns(right: Predictors, columns: Columns) -> list[Varying]:
    """Uncorrelated effects of the same groups become one set, whose coordinates can then suit them all."""
    found: list[Varying] = []
    uncorrelated: dict[frozenset[Node], list[Varying]] = {}
    for grouping in right.groupings:
        design = design_matrix(columns, grouping.terms)
        is_correlated = grouping.is_correlated and len(design.names) > 1
        varying = Varying(group_label(grouping), design, columns.groups(grouping.factors), is_correlated)
        if is_correlated:
            found.append(varying)
        else:
            uncorrelated.setdefault(frozenset(grouping.factors), []).append(varying)
    for parts in uncorrelated.values():
        parts.sort(key=lambda each: not each.design.has_intercept)
        found.append(replace(parts[0], design=DesignMatrix.joined([each.design for each in parts])))
    for varying in found:
        _require_modest(varying)
    for call in right.smooths:
        found.append(_smooth(call, columns))
        require_cells(len(columns.data), width_of(found))
    names = [name for varying in found for name in varying.names("")]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"The formula has the effects {twice[0]} twice. A slope alone is written (0 + x | group).")
    return found


def _require_modest(varying: Varying) -> None:
    assert varying.groups
    count = len(varying.design.names)
    if count > MAX_VARYING_COLUMNS:
        raise InputError(f"{count} effects vary with {varying.label}; the limit is {MAX_VARYING_COLUMNS}.")
    if not count:
        raise InputError(f"The effects that vary with {varying.label} are 0 in every row used. Remove them.")


def _smooth(call: Node, columns: Columns) -> Varying:
    given = smooth_arguments(call)
    size = whole_argument(given, "k", USUAL_SMOOTH_SIZE, columns.scope, least=3)
    bends = smooth_basis(call, columns.fixed_numbers(given["x"], "s()"), size)
    name = f"s({given['x'].source})"
    return Varying(name, DesignMatrix([Coefficient(str(at + 1), name) for at in range(bends.shape[1])], bends), None)


def require_repeats(effects: Sequence[Varying]) -> None:
    """Only counts and known errors have a spread of their own, against which single rows could differ."""
    for varying in effects:
        if varying.groups and varying.groups.sizes.max() == 1:
            raise InputError(
                f"{varying.label} differs in every row used, so its groups cannot be told from the noise. Remove its "
                "varying effects, or use a column whose values repeat."
            )


def varying_term(varying: Varying, *arguments: Any) -> VaryingTerm:
    has_several = varying.groups and len(varying.design.names) > 1
    return (Slopes if has_several else Effects)(varying, *arguments)
