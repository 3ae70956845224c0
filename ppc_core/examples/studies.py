"""FROC studies: two real ones, and two simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ppc_core.froc.model import Froc
from ppc_core.froc.study import FrocStudy
from ppc_core.streams import Stream, stream

CHAKRABORTY = "Chakraborty 1989, Medical Physics 16:561, as given in the R package BayesianFROC."
SIZES = (5, 5, 4)  # confidence levels, modalities, readers


@dataclass(frozen=True, repr=False)
class StudyExample:
    """`make(n_lesions, seed)` gives the study at any size up to `most_lesions`. `origin` identifies it."""

    origin: str
    title: str
    story: str
    credit: str
    make: Callable[[int, int], FrocStudy]
    lesions: int
    most_lesions: int
    is_real: bool = False

    @classmethod
    def real(cls, origin: str, title: str, story: str, credit: str, study: FrocStudy) -> "StudyExample":
        return cls(origin, title, story, credit, study.thin, study.n_lesions, study.n_lesions, is_real=True)

    def __repr__(self) -> str:
        return f"StudyExample({self.origin})"


def _one_reader(key: str, hits: list[int], false_alarms: list[int], lesions: int, images: int) -> StudyExample:
    """Counts arrive with the most sure level first."""
    study = FrocStudy(np.array(hits)[::-1, None, None], np.array(false_alarms)[::-1, None, None], lesions, images)
    title = f"Chakraborty, {len(hits)} levels"
    return StudyExample.real(key, title, "One reader searched the images for lesions.", CHAKRABORTY, study)


def _simulate(shift: float, n_lesions: int, seed: int) -> FrocStudy:
    """Reader 3's thresholds lie `shift` below the others'."""
    empty = FrocStudy(np.zeros(SIZES), np.zeros(SIZES), n_lesions, round(1.4 * n_lesions))
    z = np.array([-0.2, 0.3, 0.8, 1.3, 1.9])[:, None, None] - shift * (np.arange(4) == 2) + np.zeros(SIZES)
    mu = np.array([1.0, 1.5, 0.8, 1.7, 1.2])[:, None] + np.array([0, 0.15, -0.1, 0.05])
    truth = {"z": z[None], "mu": mu[None], "sigma": np.full((1, *mu.shape), 1.5)}
    counts = Froc(empty, "separate").predictive(truth).sample(stream(Stream.SIMULATED_STUDY, seed)).reshape(2, *SIZES)
    return FrocStudy(counts[0], counts[1], n_lesions, empty.n_images, tuple("ABCDE"))


_STUDIES = (
    StudyExample(
        "odd_reader",
        "Simulated: one reader differs",
        "Four readers use five modalities. Reader 3 has lower thresholds, and so marks more readily than the others.",
        "Simulated data.",
        partial(_simulate, 0.45),
        150,
        2000,
    ),
    StudyExample(
        "agreeing_readers",
        "Simulated: the model holds",
        "Four readers use five modalities, all with the same thresholds.",
        "Simulated data.",
        partial(_simulate, 0),
        150,
        2000,
    ),
    _one_reader("chakraborty3", [97, 32, 31], [1, 14, 74], 259, 57),
    _one_reader("chakraborty4", [160, 25, 15, 7], [8, 16, 18, 13], 397, 50),
)
STUDIES = {example.origin: example for example in _STUDIES}
