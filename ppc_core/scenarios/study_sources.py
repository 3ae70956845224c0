"""The visitor's own FROC studies as values: a file, or counts as typed."""

import hashlib
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ppc_core.examples.own import UPLOAD
from ppc_core.examples.studies import StudyExample
from ppc_core.formatting import sentences
from ppc_core.froc.jafroc import is_jafroc
from ppc_core.froc.reading import read_froc
from ppc_core.froc.study import FrocStudy
from ppc_core.readers.files import File
from ppc_core.scenarios.fields import OWN_STUDY, STUDY
from ppc_core.scenarios.sources import Source
from ppc_core.scenarios.workload import shared


class StudySource(Source):
    subject, token = STUDY, OWN_STUDY

    def study(self) -> FrocStudy:
        raise NotImplementedError

    def example(self) -> StudyExample:
        study = self.study()
        return StudyExample.real(repr(self), self.title, sentences("Your own counts.", study.level_note), "", study)


@dataclass(frozen=True)
class StudyFile(StudySource):
    """`levels` is how many confidence levels a JAFROC workbook's ratings go into; 0 is automatic."""

    key = UPLOAD
    file: File | None = None
    levels: int = 0

    @property
    def files(self) -> tuple[File, ...]:
        return (self.file,) if self.file else ()

    @shared
    def has_ratings(self) -> bool:
        return is_jafroc(self.files[0])

    @shared
    def study(self) -> FrocStudy:
        return read_froc(self.files[0], self.levels or None)


@dataclass(frozen=True, repr=False)
class EditedCounts(StudySource):
    """Counts as typed, in the order of `FrocStudy.table`. They may be wrong for now."""

    key = "edited"
    modalities: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    hits: tuple[float, ...] = ()
    false_alarms: tuple[float, ...] = ()
    n_lesions: int = 1
    n_images: int = 1
    confidences: tuple[float, ...] = ()
    ratings: tuple[str, ...] = ()
    origin: str = ""  # the title of the study that they started from

    @classmethod
    def of(cls, study: FrocStudy, origin: str) -> "EditedCounts":
        hits, false_alarms = (
            tuple(counts.ravel().astype(float).tolist()) for counts in (study.hits, study.false_alarms)
        )
        totals, levels = (study.n_lesions, study.n_images), (study.confidences, study.ratings)
        return cls(study.modalities, study.readers, hits, false_alarms, *totals, *levels, origin)

    @property
    def files(self) -> tuple[File, ...]:
        return ()

    @property
    def is_empty(self) -> bool:
        return not self.hits

    @property
    def title(self) -> str:
        return f"Edited: {self.origin}"

    @property
    def digests(self) -> list[str]:
        return [hashlib.sha256(repr(vars(self)).encode()).hexdigest()]

    def __repr__(self) -> str:
        return f"EditedCounts({self.digests[0]})"

    def _shaped(self, counts: tuple[float, ...]) -> np.ndarray:
        return np.array(counts, dtype=float).reshape(-1, len(self.modalities), len(self.readers))

    def table(self) -> pd.DataFrame:
        blank = np.zeros_like(self._shaped(self.hits))
        cells = FrocStudy(blank, blank, 1, 1, self.modalities, self.readers, self.confidences).table()
        counts = {"hits": np.array(self.hits, float), "false_alarms": np.array(self.false_alarms, float)}
        return cells[["modality", "reader", "confidence"]].assign(**counts)

    def study(self) -> FrocStudy:
        hits, false_alarms = self._shaped(self.hits), self._shaped(self.false_alarms)
        names = self.modalities, self.readers, self.confidences, self.ratings
        return FrocStudy(hits, false_alarms, self.n_lesions, self.n_images, *names)


class CorrectedCounts(EditedCounts):
    """Of an uploaded study. As a kind of their own, they are not displaced by edits to an example."""

    key = "corrected"


OWN_STUDIES: dict[str, type[StudyFile | EditedCounts]] = {
    kind.key: kind for kind in (StudyFile, CorrectedCounts, EditedCounts)
}
