"""The counts of a FROC study."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.formatting import counted
from ppc_core.language.categories import level_name
from ppc_core.limits import MAX_FROC_CELLS, MAX_FROC_LEVELS

LARGEST_COUNT = 10**6
NOT_GIVEN = 0  # as the number of images, which only false alarms per image need


def require_size(levels: int, modalities: int, readers: int) -> tuple[int, int, int]:
    if levels > MAX_FROC_LEVELS or modalities * readers > MAX_FROC_CELLS:
        raise InputError(
            f"The study has {levels:,} confidence levels and {modalities * readers:,} modality-reader pairs; "
            f"the limits are {MAX_FROC_LEVELS} and {MAX_FROC_CELLS}."
        )
    return levels, modalities, readers


@dataclass(frozen=True, eq=False, repr=False)
class FrocStudy:
    """Hits and false alarms as arrays (confidence, modality, reader), least sure level first.

    `confidences` are the numbers that the levels go by, 1, 2, … unless given. Where ratings were binned, `ratings`
    says which went into each level. `thinned_from` is the number of lesions in the study that it is a part of.
    """

    hits: Array
    false_alarms: Array
    n_lesions: int
    n_images: int
    modalities: tuple[str, ...] = ()
    readers: tuple[str, ...] = ()
    confidences: tuple[float, ...] = ()
    ratings: tuple[str, ...] = ()
    thinned_from: int = 0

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
        object.__setattr__(self, "confidences", self._confidences())
        for name, least in (("n_lesions", 1), ("n_images", NOT_GIVEN)):
            total = getattr(self, name)
            if not least <= total <= LARGEST_COUNT or total % 1:
                raise InputError(f"{name} is {total:g}; it must be a whole number from 1 to {LARGEST_COUNT:,}.")
            object.__setattr__(self, name, int(total))
        for name in ("hits", "false_alarms"):
            object.__setattr__(self, name, self._counts(name))
        found = self.hits.sum(axis=0)
        if (found > self.n_lesions).any():
            modality, reader = np.argwhere(found > self.n_lesions)[0]
            raise InputError(
                f"{self.cell_name(modality, reader)} has more hits ({found[modality, reader]}) than there are "
                f"lesions ({self.n_lesions}). Give hits per level, not cumulative."
            )

    def _confidences(self) -> tuple[float, ...]:
        levels = len(self.hits)
        values = np.array(self.confidences if len(self.confidences) else range(1, levels + 1), dtype=float)
        if len(values) != levels or not np.isfinite(values).all() or (np.diff(values) <= 0).any():
            raise InputError(f"The counts need {levels} finite, rising confidences, not {values.tolist()}.")
        if len(self.ratings) not in (0, levels):
            raise InputError(f"The counts have {levels} levels, but ratings are given for {len(self.ratings)}.")
        return tuple(int(value) if value.is_integer() else value for value in values.tolist())

    def _counts(self, name: str) -> Array:
        counts = np.asarray(getattr(self, name), dtype=float)
        faults = {
            "missing": np.isnan(counts),
            "negative": counts < 0,
            "fractional": counts != np.round(counts),
            "too large": counts > LARGEST_COUNT,
        }
        for fault, where in faults.items():
            if where.any():
                level, modality, reader = np.argwhere(where)[0]
                raise InputError(
                    f"{self.cell_name(modality, reader)}, confidence {self.level_names[level]}: the count of "
                    f"{name.replace('_', ' ')} is {fault} ({counts[level, modality, reader]:g}). "
                    "Counts are whole numbers from 0 up."
                )
        return counts.astype(np.int64)

    def __repr__(self) -> str:
        """Complete, so that a script can rebuild the study from it."""
        fields = [self.hits.tolist(), self.false_alarms.tolist(), self.n_lesions, self.n_images]
        fields += [self.modalities, self.readers]
        if self.ratings or self.thinned_from or not self._counts_from_one:
            fields += [self.confidences, self.ratings, self.thinned_from]
        return f"FrocStudy{tuple(fields)}"

    @property
    def _counts_from_one(self) -> bool:
        return self.confidences == tuple(range(1, len(self.hits) + 1))

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(map(level_name, self.confidences))

    @property
    def level_titles(self) -> tuple[str, ...]:
        """Each level's number, and its ratings where those say more."""
        pairs = zip(self.level_names, self.ratings or self.level_names, strict=True)
        return tuple(name if name == held else f"{name} ({held})" for name, held in pairs)

    @property
    def level_note(self) -> str:
        """Which ratings went into which level. Blank where the levels are plainly 1, 2, …"""
        if self.ratings:
            bins = (f"level {name}: {held}" for name, held in zip(self.level_names, self.ratings, strict=True))
            return f"Ratings in {'; '.join(bins)}."
        if self._counts_from_one:
            return ""
        return f"The levels are the ratings {', '.join(self.level_names)}, from the least sure."

    def exposure(self, per: str) -> int:
        """The number of lesions or images, whichever false alarms are counted per."""
        if per == "image" and self.n_images == NOT_GIVEN:
            raise InputError(
                "False alarms per image need the number of images (NI), which this study does not give. "
                "Add it, or count them per lesion."
            )
        return self.n_lesions if per == "lesion" else self.n_images

    def cell_name(self, modality: int, reader: int) -> str:
        return f"Modality {self.modalities[modality]}, reader {self.readers[reader]}"

    @property
    def size(self) -> str:
        lesions = counted(self.n_lesions, "lesion")
        if self.thinned_from:
            lesions = f"a random {self.n_lesions:,} of {self.thinned_from:,} lesions"
        return lesions if self.n_images == NOT_GIVEN else f"{lesions}, in {counted(self.n_images, 'image')}"

    def places(self) -> pd.DataFrame:
        """The labels of each count, in the arrays' order."""
        level, modality, reader = np.indices(self.hits.shape).reshape(3, -1)
        return pd.DataFrame(
            {
                "modality": np.take(self.modalities, modality),
                "reader": np.take(self.readers, reader),
                "confidence": np.take(self.confidences, level),
            }
        )

    def table(self) -> pd.DataFrame:
        """One row per modality, reader and confidence level, a reader's levels together. `read_froc` reads it back."""
        table = self.places().assign(
            hits=self.hits.ravel(),
            false_alarms=self.false_alarms.ravel(),
            n_lesions=self.n_lesions,
            n_images=np.nan if self.n_images == NOT_GIVEN else self.n_images,
        )
        by_cell = np.arange(len(table)).reshape(len(self.hits), -1).T.ravel()
        return table.iloc[by_cell].reset_index(drop=True)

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
        n_images = NOT_GIVEN if self.n_images == NOT_GIVEN else max(1, round(self.n_images * share))
        whole = self.thinned_from or self.n_lesions
        return replace(
            self, hits=hits, false_alarms=false_alarms, n_lesions=n_lesions, n_images=n_images, thinned_from=whole
        )
