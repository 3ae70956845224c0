"""The counts of a FROC study."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.limits import MAX_FROC_CELLS, MAX_FROC_LEVELS

LARGEST_COUNT = 10**6


def require_size(levels: int, modalities: int, readers: int) -> tuple[int, int, int]:
    if levels > MAX_FROC_LEVELS or modalities * readers > MAX_FROC_CELLS:
        raise InputError(
            f"The study has {levels:,} confidence levels and {modalities * readers:,} modality-reader pairs; "
            f"the limits are {MAX_FROC_LEVELS} and {MAX_FROC_CELLS}."
        )
    return levels, modalities, readers


@dataclass(frozen=True, eq=False, repr=False)
class FrocStudy:
    """Hits and false alarms as arrays (confidence, modality, reader), least sure level first."""

    hits: Array
    false_alarms: Array
    n_lesions: int
    n_images: int
    modalities: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        shape = np.shape(self.hits)
        if len(shape) != 3 or shape != np.shape(self.false_alarms) or 0 in shape:
            raise InputError(
                "Hits and false alarms need one shape, (confidence, modality, reader), "
                f"not {shape} and {np.shape(self.false_alarms)}."
            )
        require_size(*shape)
        for name, size in (("modalities", shape[1]), ("readers", shape[2])):
            labels = tuple(map(str, getattr(self, name) or range(1, size + 1)))
            if len(set(labels)) != size or len(labels) != size:
                raise InputError(f"The counts need {size} different names for the {name}, not {labels}.")
            object.__setattr__(self, name, labels)
        for name in ("n_lesions", "n_images"):
            total = getattr(self, name)
            if not 1 <= total <= LARGEST_COUNT or total % 1:
                raise InputError(f"{name} is {total:g}; it must be a whole number from 1 to {LARGEST_COUNT:,}.")
            object.__setattr__(self, name, int(total))
        for name in ("hits", "false_alarms"):
            object.__setattr__(self, name, self._counts(name))
        found = self.hits.sum(axis=0)
        for modality, reader in np.argwhere(found > self.n_lesions):
            raise InputError(
                f"{self.cell_name(modality, reader)} has more hits ({found[modality, reader]}) than there are "
                f"lesions ({self.n_lesions}). Give hits per level, not cumulative."
            )

    def _counts(self, name: str) -> Array:
        counts = np.asarray(getattr(self, name), dtype=float)
        faults = {
            "missing": np.isnan(counts),
            "negative": counts < 0,
            "fractional": counts != np.round(counts),
            "too large": counts > LARGEST_COUNT,
        }
        for fault, where in faults.items():
            for level, modality, reader in np.argwhere(where):
                raise InputError(
                    f"{self.cell_name(modality, reader)}, confidence {level + 1}: the count of "
                    f"{name.replace('_', ' ')} is {fault} ({counts[level, modality, reader]:g}). "
                    "Counts are whole numbers from 0 up."
                )
        return counts.astype(np.int64)

    def __repr__(self) -> str:
        """Complete, so that a script can rebuild the study from it."""
        fields = (self.hits.tolist(), self.false_alarms.tolist(), self.n_lesions, self.n_images)
        return f"FrocStudy{(*fields, self.modalities, self.readers)}"

    def cell_name(self, modality: int, reader: int) -> str:
        return f"Modality {self.modalities[modality]}, reader {self.readers[reader]}"

    def table(self) -> pd.DataFrame:
        """One row per confidence level, modality and reader, in the arrays' order. `read_froc` reads it back."""
        level, modality, reader = np.indices(self.hits.shape).reshape(3, -1)
        return pd.DataFrame(
            {
                "modality": np.take(self.modalities, modality),
                "reader": np.take(self.readers, reader),
                "confidence": level + 1,
                "hits": self.hits.ravel(),
                "false_alarms": self.false_alarms.ravel(),
                "n_lesions": self.n_lesions,
                "n_images": self.n_images,
            }
        )

    def thin(self, n_lesions: int, seed: int = 1) -> "FrocStudy":
        """A smaller study: that many lesions without replacement, and the same share of false alarms and images."""
        if not 1 <= n_lesions <= self.n_lesions:
            raise InputError(f"A study of {self.n_lesions} lesions cannot be thinned to {n_lesions}.")
        if n_lesions == self.n_lesions:
            return self
        rng = np.random.default_rng(seed)
        share = n_lesions / self.n_lesions
        hits, false_alarms = np.zeros_like(self.hits), np.zeros_like(self.false_alarms)
        levels = len(hits)
        # Every lesion and mark gets a random rank that does not depend on the size, so smaller studies are nested.
        for cell in np.ndindex(self.hits.shape[1:]):
            at = (slice(None), *cell)
            outcomes = np.repeat(np.arange(levels + 1), [*self.hits[at], self.n_lesions - self.hits[at].sum()])
            hits[at] = np.bincount(rng.permutation(outcomes)[:n_lesions], minlength=levels + 1)[:-1]
            false_alarms[at] = [np.sum(rng.random(marks) < share) for marks in self.false_alarms[at]]
        n_images = max(1, round(self.n_images * share))
        return replace(self, hits=hits, false_alarms=false_alarms, n_lesions=n_lesions, n_images=n_images)
