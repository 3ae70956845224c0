"""Independent streams of random numbers from one seed."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """Links rely on these numbers to show the same data and replicates again, so they never change."""

    NEW_GROUPS = 1
    PRIOR = 2
    CALIBRATION = 3
    SIMULATED_DATA = 4
    SUBSAMPLE = 5
    SIMULATED_STUDY = 6
    LINE_UP_PLACE = 7
    LINE_UP_REPLICATES = 8
    POWER = 9
    MYSTERY_DATA = 10
    MYSTERY_ORDER = 11
    TWINS = 12
    DIAGNOSIS = 13
    MYSTERY_REPAIRS = 14
    ANSWER_ORDER = 15


def stream(purpose: Stream, *seeds: int) -> np.random.Generator:
    return np.random.default_rng([*seeds, int(purpose)])
