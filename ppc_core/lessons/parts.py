"""What a lesson can put on its page, by name."""

# These have no buttons of their own, so a lesson can show one many times, and ask about it.
STILL_FIGURES = (
    "check",
    "statistic",
    "plot",
    "plot_and_check",
    "density_and_qq",
    "residuals_and_pit",
    "repeats",
    "plug_in",
    "diagnosis",
    "false_alarms",
    "walkers",
    "calibration",
    "bootstrap",
    "froc",
    "froc_counts",
)
FIGURES = (*STILL_FIGURES, "table", "line_up", "replicate", "steps")
OF_A_STUDY = ("froc", "froc_counts")
CONTROLS = ("model", "stat", "plot", "n", "dial", "source", "move", "study", "kind", "thresholds")
MOST_CONTROLS = 3
