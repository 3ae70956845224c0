"""FROC studies: two real ones, and three simulated."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ppc_core.arrays import Array
from ppc_core.froc.model import Froc
from ppc_core.froc.study import FrocStudy
from ppc_core.models.model import Parameters
from ppc_core.streams import Stream, stream

CHAKRABORTY = "Chakraborty 1989, Medical Physics 16:561, as given in the R package BayesianFROC."
SIZES = (5, 5, 4)  # confidence levels, modalities, readers
IMAGES_PER_LESION = 1.4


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


def _simulate(kind: str, truth: Parameters, n_lesions: int, seed: int) -> FrocStudy:
    """`truth` has one draw, with separate thresholds."""
    frame = FrocStudy(np.zeros(SIZES), np.ones(SIZES), n_lesions, round(IMAGES_PER_LESION * n_lesions), tuple("ABCDE"))
    predictive = Froc(frame, "separate", kind=kind).predictive({name: each[None] for name, each in truth.items()})
    hits, false_alarms = predictive.sample(stream(Stream.SIMULATED_STUDY, seed)).reshape(2, *SIZES)
    return replace(frame, hits=hits, false_alarms=false_alarms)


def _cells(of_modalities: list[float], of_readers: list[float]) -> Array:
    return np.add.outer(of_modalities, of_readers)


def _binormal(shift: float, n_lesions: int, seed: int) -> FrocStudy:
    """Reader 3's thresholds lie `shift` below the others'."""
    z = np.array([-0.2, 0.3, 0.8, 1.3, 1.9])[:, None, None] - shift * (np.arange(4) == 2) + np.zeros(SIZES)
    mu = _cells([1.0, 1.5, 0.8, 1.7, 1.2], [0, 0.15, -0.1, 0.05])
    return _simulate("binormal", {"z": z, "mu": mu, "sigma": np.full(mu.shape, 1.5)}, n_lesions, seed)


def _search(n_lesions: int, seed: int) -> FrocStudy:
    """The least sure level holds many false alarms and few hits, so the curves level off, as real ones do."""
    truth = {
        "z": np.array([0.0, 0.7, 1.3, 2.0])[:, None, None] + np.zeros(SIZES[1:]),
        "mu": _cells([1.5, 1.7, 1.4, 1.8, 1.5], [0, 0.15, -0.1, 0.05]),
        "sigma": np.full(SIZES[1:], 0.6),
        "nu": _cells([0.66, 0.72, 0.58, 0.76, 0.68], [0, 0.04, -0.05, 0.02]),
        "lambda": _cells([0.6, 0.55, 0.7, 0.5, 0.6], [0, 0.2, -0.1, 0.1]),
    }
    return _simulate("search", truth, n_lesions, seed)


_STUDIES = (
    StudyExample(
        "odd_reader",
        "Simulated: one reader differs",
        "Four readers use five modalities. Reader 3 has lower thresholds, and so marks more readily than the others.",
        "Simulated data.",
        partial(_binormal, 0.45),
        150,
        2000,
    ),
    StudyExample(
        "agreeing_readers",
        "Simulated: the model holds",
        "Four readers use five modalities, all with the same thresholds.",
        "Simulated data.",
        partial(_binormal, 0),
        150,
        2000,
    ),
    StudyExample(
        "unseen_lesions",
        "Simulated: some lesions are never seen",
        "Four readers use five modalities. About a third of the lesions go unseen, however readily a reader marks.",
        "Simulated data.",
        _search,
        142,
        2000,
    ),
    _one_reader("chakraborty3", [97, 32, 31], [1, 14, 74], 259, 57),
    _one_reader("chakraborty4", [160, 25, 15, 7], [8, 16, 18, 13], 397, 50),
)
STUDIES = {example.origin: example for example in _STUDIES}
BUNDLED_STUDIES = frozenset(STUDIES)  # a course adds others, which a script cannot ask for by name
