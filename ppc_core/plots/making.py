"""One replicate in the making: a draw, its expected values, noise around them, and the comparison."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.plots import figure as styles
from ppc_core.plots import summaries
from ppc_core.plots.drawing import Style
from ppc_core.plots.figure import OTHER, REPLICATED, Figure, Layer
from ppc_core.plots.outcomes import predictor
from ppc_core.replicates import Replicates

MOST_POINTS, ROWS_IN_TABLE, REPEATS = 150, 4, 40
DECIMALS = 2  # in the table
EXPECTED = Style("line", OTHER, "Expected", size=2.5)


class Stage(IntEnum):
    DRAW = 1
    EXPECT = 2
    ADD_NOISE = 3
    COMPARE = 4
    REPEAT = 5


STAGES = len(Stage)


@dataclass(frozen=True, eq=False)
class Making:
    """`expected` and `y_rep` are (draw, row), with the rows in the order of x. The first draw is the one on show."""

    x: Array
    y: Array
    expected: Array
    y_rep: Array
    x_title: str
    y_title: str

    @classmethod
    def of(cls, replicates: Replicates, x: str, draws: Array) -> "Making":
        design = replicates.design
        if not x or design.kind.has_categories:
            raise InputError("To show a replicate being made, the outcome and one predictor must be numbers.")
        draws, along = draws[:REPEATS], predictor(replicates, x)
        rows = summaries.at_most(MOST_POINTS, len(along))
        rows = rows[np.argsort(along[rows], kind="stable")]
        expected, y_rep = replicates.predictive(draws).expected(replicates.y), replicates.take(draws)
        return cls(
            along[rows], replicates.y[rows], expected[:, rows], y_rep[:, rows], design.axis_label(x), design.label
        )

    def figure(self, stage: Stage) -> Figure:
        """The axes are the same at every stage."""
        x, expected, y_rep = self.x, self.expected[0], self.y_rep[0]
        everything = np.append(self.y, self.y_rep)
        layers = [Layer(styles.FRAME, x=x[[0, -1]], y=[everything.min(), everything.max()])]
        if stage is Stage.REPEAT:
            series = np.arange(len(self.expected))[:, None]
            layers.append(Layer(replace(styles.REPLICATED_POINTS, opacity=0.2), x=x, y=self.y_rep))
            layers.append(Layer(replace(EXPECTED, opacity=0.3, size=1), x=x, y=self.expected, series=series))
        elif stage >= Stage.EXPECT:
            layers.append(Layer(EXPECTED, x=x, y=expected))
        if stage is Stage.EXPECT:
            layers.append(Layer(replace(EXPECTED, mark="point", size=50), x=x, y=expected))
        if stage is Stage.ADD_NOISE:
            layers.append(Layer(Style("segment", REPLICATED, opacity=0.5, size=1.5), x=x, x2=x, y=expected, y2=y_rep))
        if stage in (Stage.ADD_NOISE, Stage.COMPARE):
            layers.append(Layer(replace(styles.REPLICATED_POINTS, opacity=0.9, size=60), x=x, y=y_rep))
        if stage in (Stage.DRAW, Stage.COMPARE, Stage.REPEAT):
            layers.append(Layer(styles.OBSERVED_DOTS, x=x, y=self.y))
        return Figure(layers, self.x_title, self.y_title)

    def table(self, stage: Stage) -> pd.DataFrame:
        """A few rows, with the columns that are known by this stage."""
        columns = {self.x_title: self.x}
        # Rounded first, so that the sum on show is right to its last digit.
        expected, y_rep = self.expected[0].round(DECIMALS), self.y_rep[0].round(DECIMALS)
        if stage >= Stage.EXPECT:
            columns["Expected"] = expected
        if stage >= Stage.ADD_NOISE:
            columns |= {"+ noise": y_rep - expected, "= replicate": y_rep}
        if stage is Stage.DRAW or stage >= Stage.COMPARE:
            columns["Observed"] = self.y
        rows = np.unique(np.linspace(0, len(self.x) - 1, ROWS_IN_TABLE).round().astype(int))
        return pd.DataFrame(columns, dtype=float).iloc[rows]
