"""A study as it is being entered. Everything is text, as typed, so that nothing is rounded or lost on the way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ppc_core.arrays import Array
from ppc_core.errors import InputError
from ppc_core.formatting import counted
from ppc_core.froc.counts import TERMS
from ppc_core.froc.study import NOT_GIVEN, FrocStudy, require_size
from ppc_core.limits import MAX_FROC_NAME_CHARACTERS

AXES = {"modalities": "modality", "readers": "reader", "levels": "level"}  # in the order of the counts' axes
WHOLE_NUMBER = re.compile(r"([0-9]{1,9})([.,]00?)?")  # 1.000 may mean a thousand
NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]{1,2})?")


def whole_number(text: str) -> int | None:
    found = WHOLE_NUMBER.fullmatch(text)
    return int(found[1]) if found else None


def tidy(text: str) -> str:
    text = " ".join(text.split())
    if len(text) > MAX_FROC_NAME_CHARACTERS:
        raise InputError(f"“{text[:30]}…” has {len(text):,} characters; the limit is {MAX_FROC_NAME_CHARACTERS}.")
    return text


@dataclass(frozen=True)
class Draft:
    """`counts` run through (modality, reader, level, term), as the rows of the table on the page do.

    Levels that all start with a number, such as 75% or “5 definite”, go by it. Otherwise the least sure comes first.
    """

    modalities: tuple[str, ...] = ("1",)
    readers: tuple[str, ...] = ("1",)
    levels: tuple[str, ...] = ("1", "2", "3")
    counts: tuple[str, ...] = ("",) * 6
    n_lesions: str = ""
    n_images: str = ""

    @classmethod
    def of(cls, study: FrocStudy) -> "Draft":
        counts = np.stack([study.hits, study.false_alarms], axis=-1).transpose(1, 2, 0, 3)
        images = "" if study.n_images == NOT_GIVEN else str(study.n_images)
        levels = study.ratings or study.level_names
        return cls(study.modalities, study.readers, levels, tuple(map(str, counts.flat)), str(study.n_lesions), images)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.modalities), len(self.readers), len(self.levels)

    def grid(self) -> Array:
        return np.array(self.counts, dtype=object).reshape(*self.shape, len(TERMS))

    def with_grid(self, grid: Array, **names: tuple[str, ...]) -> "Draft":
        require_size(grid.shape[2], *grid.shape[:2])
        return replace(self, counts=tuple(grid.flat), **names)  # type: ignore[arg-type]

    def with_count(self, place: int, text: str) -> "Draft":
        return replace(self, counts=(*self.counts[:place], tidy(text), *self.counts[place + 1 :]))

    def with_zeros(self) -> "Draft":
        return replace(self, counts=tuple(text or "0" for text in self.counts))

    def renamed(self, axis: str, first: int, names: Sequence[str]) -> "Draft":
        """From the `first` on. The study grows if there are more names than places."""
        grown = self.resized(axis, max(first + len(names), len(getattr(self, axis))))
        old = getattr(grown, axis)
        new = grown.with_grid(grown.grid(), **{axis: (*old[:first], *map(tidy, names), *old[first + len(names) :])})
        if axis == "levels" and not new.has_numbered_levels:  # from now on, their places must keep their order
            return new.with_levels_in(grown.order)
        return new

    @property
    def has_numbered_levels(self) -> bool:
        return all(map(NUMBER.match, self.levels))

    @property
    def _confidences(self) -> list[float]:
        numbers = [float(found[0]) for found in map(NUMBER.match, self.levels) if found]
        return numbers if self.has_numbered_levels else list(range(1, len(self.levels) + 1))

    @property
    def order(self) -> list[int]:
        """The levels' places, from the least sure."""
        return np.argsort(self._confidences, kind="stable").tolist()

    def with_levels_in(self, order: Sequence[int]) -> "Draft":
        """Each keeps its counts."""
        return self.with_grid(self.grid()[:, :, order], levels=tuple(self.levels[at] for at in order))

    def resized(self, axis: str, size: int) -> "Draft":
        """New ones are numbered, and blank. Only blank ones are cut off, so that a slip of the finger loses nothing."""
        along, names = list(AXES).index(axis), getattr(self, axis)
        shape = [size if at == along else old for at, old in enumerate(self.shape)]
        if size < 1:
            raise InputError(f"A study needs at least one {AXES[axis]}.")
        require_size(shape[2], *shape[:2])
        kept, cut = np.split(self.grid(), [size], axis=along)
        if cut.astype(bool).any():
            raise InputError(f"The last {axis} hold counts. To remove one, click the × beside its name.")
        added = [(0, max(size - len(names), 0) if at == along else 0) for at in range(kept.ndim)]
        return self.with_grid(np.pad(kept, added, constant_values=""), **{axis: _continued(names, size)})

    def without(self, axis: str, place: int) -> "Draft":
        names = getattr(self, axis)
        if len(names) == 1:
            raise InputError(f"A study needs at least one {AXES[axis]}.")
        grid = np.delete(self.grid(), place, axis=list(AXES).index(axis))
        return self.with_grid(grid, **{axis: (*names[:place], *names[place + 1 :])})

    def count_name(self, place: int) -> str:
        modality, reader, level, term = np.unravel_index(place, (*self.shape, len(TERMS)))
        where = f"modality {self.modalities[modality]}, reader {self.readers[reader]}, level {self.levels[level]}"
        return f"{TERMS[term].capitalize()} of {where}"

    @property
    def blanks(self) -> int:
        return self.counts.count("")

    def table(self) -> pd.DataFrame:
        """To save, finished or not. `read_froc` reads a finished one, and pasting any."""
        levels = self.levels if self._levels_are_numbers else np.argsort(self.order) + 1
        places = pd.MultiIndex.from_product([self.modalities, self.readers, levels])
        table = places.to_frame(index=False, name=["modality", "reader", "confidence"])
        counts = {"hits": self.counts[::2], "false_alarms": self.counts[1::2]}
        return table.assign(**counts, n_lesions=self.n_lesions, n_images=self.n_images)

    @property
    def _levels_are_numbers(self) -> bool:
        return all(map(NUMBER.fullmatch, self.levels))

    def study(self) -> FrocStudy:
        self._require_names()
        for place, text in enumerate(self.counts):
            if text and whole_number(text) is None:
                raise InputError(f"{self.count_name(place)}: “{text}” is not a count, a whole number from 0 up.")
        n_lesions = _total("lesions", self.n_lesions)
        n_images = _total("images", self.n_images) if self.n_images else NOT_GIVEN
        if self.blanks:
            first = self.count_name(self.counts.index(""))
            raise Unfinished(f"Still blank: {counted(self.blanks, 'count')}. The first: {first}.")
        counts = np.reshape([whole_number(text) or 0 for text in self.counts], (*self.shape, -1)).transpose(3, 2, 0, 1)
        hits, false_alarms = counts[:, self.order]
        known = hits, false_alarms, n_lesions, n_images, self.modalities, self.readers
        if self._levels_are_numbers:
            return FrocStudy(*known, confidences=tuple(sorted(self._confidences)))
        study = FrocStudy(*known, ratings=tuple(self.levels[at] for at in self.order))
        if not self.has_numbered_levels and _seems_reversed(study):
            raise InputError(
                f"The first level, “{self.levels[0]}”, counts as the least sure, but the hits lie nearer to it than "
                "the false alarms do. Reverse the levels or, if their order is right, start each name with its number."
            )
        return study

    def _require_names(self) -> None:
        for axis, one in AXES.items():
            names = getattr(self, axis)
            for place, name in enumerate(names):
                if not name:
                    raise InputError(f"{one.capitalize()} number {place + 1} has no name.")
                if name in names[:place]:
                    raise InputError(f"Two {axis} are called “{name}”. Rename one.")
        if len(set(self._confidences)) < len(self.levels):
            raise InputError("Two levels start with the same number, so their order is not clear. Rename one.")


class Unfinished(InputError):
    """Nothing is wrong, but something is still to be entered."""


def _seems_reversed(study: FrocStudy) -> bool:
    """Readers are surer of lesions than of false alarms. Words alone do not say which end is which."""
    hits, alarms = (counts.sum(axis=(1, 2)) for counts in (study.hits, study.false_alarms))
    ranks = np.arange(len(hits))
    return bool(hits @ ranks * alarms.sum() < alarms @ ranks * hits.sum())


def _total(name: str, text: str) -> int:
    if not text:
        raise Unfinished(f"Enter the number of {name} in the study.")
    number = whole_number(text)
    if not number:
        raise InputError(f"The number of {name} is “{text}”; it must be a whole number from 1 up.")
    return number


def _continued(names: tuple[str, ...], size: int) -> tuple[str, ...]:
    """New names count on from the largest number among them."""
    largest = max((int(float(found[0])) for found in map(NUMBER.match, names) if found), default=len(names))
    return (*names, *map(str, range(largest + 1, largest + 1 + size)))[:size]
