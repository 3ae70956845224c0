"""Refusing a model whose columns would take too much memory or time, before the work on them starts."""

from collections.abc import Sequence

from ppc_core.errors import InputError
from ppc_core.limits import MAX_CATEGORY_CELLS, MAX_DESIGN_CELLS, MAX_ROW_BY_ROW_COEFFICIENTS
from ppc_core.models.terms.varying import Varying


def width_of(effects: Sequence[Varying]) -> int:
    """In columns of numbers. A grouping takes one for each effect of a group, however many groups there are."""
    return sum(len(each.design.names) for each in effects)


def require_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_DESIGN_CELLS:
        raise InputError(
            f"The model's coefficients, smooths and varying effects need at least {columns:,} columns, but {rows:,} "
            f"rows allow at most {MAX_DESIGN_CELLS // rows:,}. Simplify it, or take a sample."
        )


def require_categories(rows: int, categories: int) -> None:
    """Each has a predictor of its own."""
    if rows * categories > MAX_CATEGORY_CELLS:
        raise InputError(
            f"{categories} categories allow at most {MAX_CATEGORY_CELLS // categories:,} rows, but there are "
            f"{rows:,}. Merge categories, or take a sample."
        )


def require_coefficients(count: int) -> None:
    """For a likelihood that visits every row at every step."""
    if count > MAX_ROW_BY_ROW_COEFFICIENTS:
        raise InputError(
            f"The model has {count:,} coefficients; the limit is {MAX_ROW_BY_ROW_COEFFICIENTS:,}, except for a normal "
            "or lognormal model with one sigma. Write a factor with many levels as varying intercepts: (1 | group)."
        )
