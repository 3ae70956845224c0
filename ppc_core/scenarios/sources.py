"""The visitor's own data as values: the files, and how to read them. Each starts empty."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset
from ppc_core.examples.own import IMPORTED, UPLOAD, guess_outcome, imported_dataset, outcome_columns, own_dataset
from ppc_core.examples.studies import StudyExample
from ppc_core.language.categories import holds_numbers
from ppc_core.models.study import FrocStudy
from ppc_core.readers.draws import is_netcdf, read_draws
from ppc_core.readers.files import File
from ppc_core.readers.froc import read_froc
from ppc_core.readers.jafroc import is_jafroc
from ppc_core.readers.tables import read_table, table_names
from ppc_core.scenarios.fields import DATA, OWN_DATA, OWN_STUDY, STUDY, Field
from ppc_core.scenarios.workload import shared


class Source:
    """A link shows it with `subject` = `key`, and with its step in the workspace as `token`."""

    subject: ClassVar[Field] = DATA
    token: ClassVar[Field] = OWN_DATA
    key: ClassVar[str]

    @property
    def files(self) -> tuple[File, ...]:
        raise NotImplementedError

    @property
    def is_empty(self) -> bool:
        return not self.files

    @property
    def title(self) -> str:
        return f"Yours: {self.files[0].name}"

    @property
    def digests(self) -> list[str]:
        """Every result computed from it has one of these in its key."""
        return [file.digest for file in self.files]


@shared
def _sheets(file: File) -> list[str]:
    return table_names(file)


@shared
def _table(file: File, **options: object) -> pd.DataFrame:
    return read_table(file, **options)  # type: ignore[arg-type]


@dataclass(frozen=True)
class TableFile(Source):
    """`swapped` are the columns whose numbers are labels, or the reverse. Settings outlast a change of file."""

    key = UPLOAD
    file: File | None = None
    sheet: str = ""
    decimal: str = ""
    swapped: tuple[str, ...] = ()
    ordered: bool = False

    @property
    def files(self) -> tuple[File, ...]:
        return (self.file,) if self.file else ()

    def sheets(self) -> list[str]:
        return _sheets(self.files[0])

    def _options(self) -> dict[str, object]:
        """The arguments of `read_table` that apply to this file."""
        options: dict[str, object] = {}
        if self.sheet in self.sheets():
            options["sheet"] = self.sheet
        if self.decimal:
            options["decimal"] = self.decimal
        if self.swapped:
            plain = _table(self.files[0], **options)
            types = {
                name: "labels" if holds_numbers(plain[name]) else "numbers" for name in self.swapped if name in plain
            }
            if types:
                options["types"] = types
        return options

    def table(self) -> pd.DataFrame:
        return _table(self.files[0], **self._options())

    def columns(self) -> list[str]:
        """None while the file is missing or refused."""
        if self.file:
            with suppress(InputError):
                return list(self.table())
        return []

    @property
    def code(self) -> str:
        listed = "".join(f", {name}={value!r}" for name, value in self._options().items())
        return f"data = ppc.read_table({self.files[0].name!r}{listed})"

    @shared
    def dataset(self) -> Dataset:
        return replace(own_dataset(self.title, self.table(), self.ordered, self.code), origin=repr(self))


@dataclass(frozen=True)
class DrawFiles(Source):
    """Replicates from another program. Without a `column` of `observed`, netCDF supplies its own observed values."""

    key = IMPORTED
    draws: tuple[File, ...] = ()
    observed: TableFile = TableFile()
    column: str = ""
    variable: str = ""
    ordered: bool = False

    @property
    def files(self) -> tuple[File, ...]:
        return *self.draws, *self.observed.files

    @property
    def is_empty(self) -> bool:
        return not self.draws

    @property
    def is_netcdf(self) -> bool:
        return any(map(is_netcdf, self.draws))

    def with_draws(self, added: list[File]) -> "DrawFiles":
        """Chains add up, and a file replaces its namesake. A netCDF file is a whole run, so it stands alone."""
        if self.is_netcdf or any(map(is_netcdf, added)):
            return replace(self, draws=tuple(added), column="")
        return replace(self, draws=tuple({file.name: file for file in (*self.draws, *added)}.values()))

    def observed_column(self) -> str:
        if self.observed.is_empty:
            return ""
        table = self.observed.table()
        if self.column in outcome_columns(table):
            return self.column
        return "" if self.is_netcdf else guess_outcome(table)

    @shared
    def dataset(self) -> Dataset:
        variable, column = self.variable or None, self.observed_column()
        reading = f"replicates = ppc.read_draws({[file.name for file in self.draws]!r}, variable={variable!r}"
        if column:
            table = self.observed.table()
            replicates = read_draws(self.draws, table[column], variable, table, column)
            code = f"{self.observed.code}\n{reading}, y=data[{column!r}], data=data, name={column!r})"
        else:
            replicates, code = read_draws(self.draws, variable=variable), f"{reading})"
        return replace(imported_dataset(self.title, replicates, self.ordered, code), origin=repr(self))


class StudySource(Source):
    subject, token = STUDY, OWN_STUDY

    def study(self) -> FrocStudy:
        raise NotImplementedError

    def example(self) -> StudyExample:
        return StudyExample.real(repr(self), self.title, "Your own counts.", "", self.study())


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

    @classmethod
    def of(cls, study: FrocStudy) -> "EditedCounts":
        hits, false_alarms = (
            tuple(counts.ravel().astype(float).tolist()) for counts in (study.hits, study.false_alarms)
        )
        return cls(study.modalities, study.readers, hits, false_alarms, study.n_lesions, study.n_images)

    @property
    def files(self) -> tuple[File, ...]:
        return ()

    @property
    def is_empty(self) -> bool:
        return not self.hits

    @property
    def title(self) -> str:
        return "Your edited counts"

    @property
    def digests(self) -> list[str]:
        return [hashlib.sha256(repr(vars(self)).encode()).hexdigest()]

    def __repr__(self) -> str:
        return f"EditedCounts({self.digests[0]})"

    def _shaped(self, counts: tuple[float, ...]) -> np.ndarray:
        return np.array(counts, dtype=float).reshape(-1, len(self.modalities), len(self.readers))

    def table(self) -> pd.DataFrame:
        blank = np.zeros_like(self._shaped(self.hits))
        cells = FrocStudy(blank, blank, 1, 1, self.modalities, self.readers).table()
        counts = {"hits": np.array(self.hits, float), "false_alarms": np.array(self.false_alarms, float)}
        return cells[["modality", "reader", "confidence"]].assign(**counts)

    def study(self) -> FrocStudy:
        hits, false_alarms = self._shaped(self.hits), self._shaped(self.false_alarms)
        return FrocStudy(hits, false_alarms, self.n_lesions, self.n_images, self.modalities, self.readers)


OWN_DATASETS: dict[str, type[TableFile | DrawFiles]] = {kind.key: kind for kind in (TableFile, DrawFiles)}
OWN_STUDIES: dict[str, type[StudyFile | EditedCounts]] = {kind.key: kind for kind in (StudyFile, EditedCounts)}
