"""Small multiples by group."""

from collections.abc import Callable

from ppc_core.arrays import Array
from ppc_core.checks.groups import MOST_GROUPS, By, split
from ppc_core.plots.figure import Layer
from ppc_core.plots.summaries import PLOTTING
from ppc_core.progress import with_progress
from ppc_core.replicates import Replicates


def by_group(replicates: Replicates, by: By, draw: Callable[[Array], list[Layer]]) -> list[Layer]:
    """The layers that `draw` makes from each group's rows, each on its own panel."""
    groups = list(split(replicates.design, by).items())
    return [layer.on(name) for name, rows in with_progress(groups, PLOTTING) for layer in draw(rows)]


def groups_note(replicates: Replicates, by: By, most: int = MOST_GROUPS) -> str:
    groups = split(replicates.design, by, most)
    shown, total = sum(map(len, groups.values())), len(replicates.y)
    return f"The {len(groups)} largest groups hold {shown:,} of {total:,} observations." if shown < total else ""
