"""Many checks on many data sets for which the model is true."""

import numpy as np

from ppc_core.checks.calibration import Calibration
from ppc_core.checks.result import flagged
from ppc_core.plots.drawing import Layout, Style
from ppc_core.plots.figure import NEUTRAL, OTHER, Figure, Layer, Plot

ROW_HEIGHT, AXES_HEIGHT = 17, 90  # pixels
PALE = f"{NEUTRAL}26"  # a legend ignores opacity, so the colour itself carries it


@Plot
def false_alarms(calibration: Calibration) -> Figure:
    """Each column is one data set that the model itself made, fitted and checked afresh. So every coloured tile is
    a false alarm."""
    raised = flagged(calibration.refits.p[calibration.refits.converged])
    layers = []
    for style, tiles in (
        (Style("rect", PALE, "Passes"), ~raised),
        (Style("rect", OTHER, "Raises doubt"), raised),
    ):
        dataset, statistic = np.nonzero(tiles)
        layers.append(Layer(style, x=dataset + 0.58, x2=dataset + 1.42, y=statistic - 0.42, y2=statistic + 0.42))
    names = [found.statistic.label for found in calibration.checks.values()]
    height = AXES_HEIGHT + ROW_HEIGHT * len(names)
    note = f"{raised.any(axis=1).sum()} of {len(raised)} data sets have at least one."
    layout = Layout(height, least_height=height, whole_x=True)
    return Figure(layers, "Simulated data set", note=note, y_ticks=names, layout=layout)
