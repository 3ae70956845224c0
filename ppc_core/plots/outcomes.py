"""What the plots of single observations put on their axes."""

from dataclasses import dataclass

import numpy as np

from ppc_core.arrays import Array
from ppc_core.checks.groups import column, lies_along_axis
from ppc_core.errors import InputError
from ppc_core.plots.scales import DATE, LINEAR, Scale, Wanted, choose_scale
from ppc_core.replicates import Replicates


@dataclass(frozen=True)
class Shown:
    """The outcome and some of its replicates. Successes out of differing trials become shares, so that rows compare."""

    y: Array
    y_rep: Array
    label: str
    scale: Scale
    is_whole: bool
    levels: tuple[str, ...] = ()  # of categories

    @classmethod
    def of(cls, replicates: Replicates, y_rep: Array, scale: Wanted = "linear") -> "Shown":
        y, design = replicates.y, replicates.design
        if design.trials is None or np.ptp(design.trials) == 0:
            levels = design.levels if design.kind.has_categories else ()
            return cls(y, y_rep, design.label, choose_scale(scale, y, y_rep), design.discrete, levels)
        y, y_rep = y / design.trials, y_rep / design.trials
        return cls(y, y_rep, f"{design.name}, share of trials", choose_scale(scale, y, y_rep), False)


def predictor(replicates: Replicates, x: str) -> Array:
    values = column(replicates.design, x)
    if not lies_along_axis(values):
        raise InputError(f"{x} cannot lie along an axis: it needs more than two different numbers, and none missing.")
    return values.to_numpy(float)


def predictor_scale(replicates: Replicates, x: str | None) -> Scale:
    if not x:
        return LINEAR
    return DATE if x in replicates.design.dates else choose_scale(None, predictor(replicates, x))
