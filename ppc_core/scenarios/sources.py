"""The visitor's own data as values: the files, and how to read them. Each starts empty."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import PureWindowsPath
from typing import Any, ClassVar

import pandas as pd

from ppc_core.errors import InputError
from ppc_core.examples.dataset import Dataset, Given
from ppc_core.examples.own import (
    IMPORTED,
    PYTHON,
    UPLOAD,
    censoring_conditions,
    given_dataset,
    imported_dataset,
    outcome_columns,
    own_dataset,
)
from ppc_core.formatting import sentences
from ppc_core.language.categories import holds_numbers
from ppc_core.lazy import lazy
from ppc_core.readers.column_types import LABELS, NUMBERS
from ppc_core.readers.draws import Draws, ImportedReplicates, is_netcdf, observed_column, open_draws, replicates_from
from ppc_core.readers.files import STORED_TABLES, WORKBOOKS, File, TableInMemory
from ppc_core.readers.preview import Survey, kind_of, row_uses, survey
from ppc_core.replicates import Replicates
from ppc_core.scenarios.fields import DATA, OWN_DATA, Field
from ppc_core.scenarios.reading import read_upload
from ppc_core.scenarios.workload import TURNS, shared, shared_reading

PASTED = "pasted.txt"
LONGEST_INLINE = 200_000  # bytes of a pasted table that a script holds itself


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
        file = self.files[0]
        return "From Python: your DataFrame" if isinstance(file, TableInMemory) else f"Yours: {file.name}"

    @property
    def digests(self) -> list[str]:
        """Every result computed from it has one of these in its key."""
        return [file.digest for file in self.files]


def _saved_name(file: File) -> str:
    """Beside a script. A browser may send any name, so no folder of either kind is kept."""
    return PureWindowsPath(file.name).name


@shared_reading
def _surveyed(file: File, **options: Any) -> Survey:
    return read_upload([file], partial(survey, file, **options))


def _table(file: File, **options: object) -> pd.DataFrame:
    found = _surveyed(file, **options)
    if found.table is None:
        raise InputError(found.refusal)
    return found.table


@shared_reading
def _opened(files: tuple[File, ...]) -> Draws:
    """Of netCDF, only the names are read here."""
    if any(map(is_netcdf, files)):
        with TURNS.stand_aside():  # for the import of its libraries
            return open_draws(files)
    return read_upload(files, partial(open_draws, files))


@shared_reading
def _replicates(
    files: tuple[File, ...], variable: str | None, observed: "TableFile", column: str, stored: str | None
) -> ImportedReplicates:
    draws = _opened(files)
    if column:
        table = observed.table()
        read = partial(replicates_from, draws, table[column], variable, table, column)
    else:
        read = partial(replicates_from, draws, stored, variable)
    return read_upload(files, read) if any(map(is_netcdf, files)) else read()


@dataclass(frozen=True)
class TableFile(Source):
    """`swapped` are the columns whose numbers or dates are labels, or the reverse. The rest are as in `read_table`."""

    key = UPLOAD
    file: File | None = None
    sheet: str = ""
    decimal: str = ""
    swapped: tuple[str, ...] = ()
    ordered: bool = False
    header: int | None = None
    last_row: int | None = None
    separator: str | None = None
    day_first: bool | None = None

    @property
    def files(self) -> tuple[File, ...]:
        return (self.file,) if self.file else ()

    @property
    def has_layout(self) -> bool:
        """Whether its table lies among lines or rows, so that it has a header and a last row to choose."""
        return self.files[0].extension not in STORED_TABLES

    @property
    def is_text(self) -> bool:
        return self.has_layout and self.files[0].extension not in WORKBOOKS

    def with_file(self, file: File | None) -> "TableFile":
        """Settings outlast a change of file, but not the layout: an old last row would cut a longer table short."""
        return replace(self, file=file, header=None, last_row=None, separator=None)

    def with_sheet(self, sheet: str) -> "TableFile":
        return replace(self.with_file(self.file), sheet=sheet)

    def sheets(self) -> list[str]:
        return _surveyed(self.files[0], **self._plain_options()).sheets

    def _plain_options(self) -> dict[str, object]:
        options = {name: getattr(self, name) for name in ("sheet", "decimal") if getattr(self, name)}
        for name in ("header", "last_row", "separator", "day_first"):
            if getattr(self, name) is not None:
                options[name] = getattr(self, name)
        return options

    def _options(self) -> dict[str, object]:
        """The arguments of `read_table`."""
        options = self._plain_options()
        if self.swapped:
            plain = _table(self.files[0], **options)
            types = {
                name: NUMBERS if kind_of(plain[name]) == LABELS else LABELS for name in self.swapped if name in plain
            }
            if types:
                options["types"] = types
        return options

    def outer_rows(self) -> pd.DataFrame:
        """The file's first and last rows as they stand, and what became of each if the file could be read."""
        found = _surveyed(self.files[0], **self._plain_options())
        if (rows := found.outer_rows) is None:
            raise InputError(found.refusal)
        return row_uses(rows, self.table()) if self.columns() else rows.to_frame()

    def table(self) -> pd.DataFrame:
        return _table(self.files[0], **self._options())

    def columns(self) -> list[str]:
        """None while the file is missing or refused."""
        if self.file:
            with suppress(InputError):
                return self.table().columns.tolist()
        return []

    @shared
    def outcome_columns(self) -> list[str]:
        return outcome_columns(self.table())

    @shared
    def censoring_conditions(self, outcome: str) -> dict[str, str]:
        return censoring_conditions(self.table().drop(columns=outcome))

    @property
    def _is_inline(self) -> bool:
        return self.files[0].name == PASTED and len(self.files[0].content) <= LONGEST_INLINE

    @property
    def code(self) -> str:
        options = self._options()
        if self.sheet not in self.sheets():
            options.pop("sheet", None)
        listed = "".join(f", {name}={value!r}" for name, value in options.items())
        if not self._is_inline:
            return f"data = ppc.read_table({_saved_name(self.files[0])!r}{listed})"
        lines = "".join(f"    {line!r}\n" for line in self.files[0].text().splitlines(keepends=True))
        return f"pasted = io.StringIO(\n{lines})\ndata = ppc.read_table(pasted{listed})"

    @property
    def code_files(self) -> dict[str, Callable[[], bytes]]:
        return {} if self._is_inline else {_saved_name(self.files[0]): partial(bytes, self.files[0].content)}

    @shared
    def dataset(self) -> Dataset:
        table, sheets = self.table(), self.sheets()
        dataset = own_dataset(self.title, table, self.ordered, self.code)
        dataset = replace(dataset, origin=repr(self), code_files=self.code_files)
        if len(sheets) < 2:
            return dataset
        sheet = table.attrs["rows"].sheet or (self.sheet if self.sheet in sheets else sheets[0])
        return replace(dataset, title=f"{self.title}, {sheet}", rows_are=f"rows of {sheet}")


@dataclass(frozen=True)
class DrawFiles(Source):
    """Replicates from another program. Without a `column` of `observed`, netCDF supplies its own observed values.

    They are those of the variable `stored`, or else of the one that the replicates are named after.
    """

    key = IMPORTED
    draws: tuple[File, ...] = ()
    observed: TableFile = TableFile()
    column: str = ""
    variable: str = ""
    ordered: bool = False
    stored: str = ""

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
        """Chains add up, and a file replaces its namesake. netCDF and other kinds do not mix, so they start anew."""
        if self.is_netcdf != any(map(is_netcdf, added)):
            return replace(self, draws=tuple(added), column="")
        return replace(self, draws=tuple({file.name: file for file in (*self.draws, *added)}.values()))

    def variables(self) -> list[str]:
        """Those that could be the replicates."""
        return _opened(self.draws).variables(len(self.observed.table()) if self.observed.columns() else None)

    def stored_variables(self) -> list[str]:
        return _opened(self.draws).observed_variables()

    def _chosen_variable(self) -> str | None:
        return self.variable if self.variable in self.variables() else None

    def observed_columns(self) -> list[str]:
        return [name for name in self.observed.columns() if holds_numbers(self.observed.table()[name])]

    @shared
    def observed_column(self) -> str:
        if self.column in self.observed_columns():
            return self.column
        if self.observed.is_empty or (self.is_netcdf and self.stored_variables()):
            return ""
        return observed_column(_opened(self.draws), self.observed.table(), self._chosen_variable())

    def replicates(self) -> ImportedReplicates:
        column, stored = self.observed_column(), self.stored if self.stored in self.stored_variables() else None
        return _replicates(
            self.draws, self._chosen_variable(), self.observed if column else TableFile(), column, stored
        )

    @property
    def _observed_files(self) -> dict[str, Callable[[], bytes]]:
        return self.observed.code_files if self.observed_column() else {}

    @property
    def _draw_files(self) -> dict[str, Callable[[], bytes]]:
        """One may share its name with the observed table."""
        names = [f"draws-{name}" if name in self._observed_files else name for name in map(_saved_name, self.draws)]
        return {name: partial(bytes, file.content) for name, file in zip(names, self.draws, strict=True)}

    @property
    def code(self) -> str:
        replicates, column = self.replicates(), self.observed_column()
        reading = f"replicates = ppc.read_draws({list(self._draw_files)!r}, variable={replicates.variable!r}"
        if column:
            return f"{self.observed.code}\n{reading}, y=data[{column!r}], data=data, name={column!r})"
        return f"{reading}, y={replicates.design.name!r})"

    @shared
    def dataset(self) -> Dataset:
        dataset = imported_dataset(self.title, self.replicates(), self.ordered, self.code)
        return replace(dataset, origin=repr(self), code_files=self._observed_files | self._draw_files)


@dataclass(frozen=True, eq=False, repr=False)
class FromPython(Source):
    """What `explore` was called on. It never changes, so a random `identity` can stand for it in cache keys."""

    key = PYTHON
    content: Given | Replicates | None = None
    ordered: bool = False
    identity: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def files(self) -> tuple[File, ...]:
        return ()

    @property
    def is_empty(self) -> bool:
        return self.content is None

    @property
    def title(self) -> str:
        assert self.content
        design = self.content.model.design if isinstance(self.content, Given) else self.content.design
        return f"From Python: {design.name}"

    @property
    def summary(self) -> str:
        assert self.content
        if isinstance(self.content, Given):
            model, kind = self.content.model, "fit" if self.content.fit else "model"
            return f"From Python, the app has your {kind} of {model.design.name}, with {len(model.y):,} observations."
        notes = self.content.notes if isinstance(self.content, ImportedReplicates) else []
        return sentences(f"From Python, the app has {self.content}.", *notes)

    @property
    def digests(self) -> list[str]:
        return [self.identity]

    def __repr__(self) -> str:
        return f"FromPython({self.identity})"

    def dataset(self) -> Dataset:
        return self._dataset

    @lazy
    def _dataset(self) -> Dataset:
        """Not a shared result: the source holds its bulk anyway, which would only push others out of the cache."""
        assert self.content
        if isinstance(self.content, Given):
            dataset = given_dataset(self.title, self.content, self.ordered)
        else:
            dataset = imported_dataset(self.title, self.content, self.ordered)
        return replace(dataset, key=self.key, origin=repr(self))


OwnData = TableFile | DrawFiles | FromPython
UPLOADS: dict[str, type[OwnData]] = {TableFile.key: TableFile, DrawFiles.key: DrawFiles}  # those of Your data
OWN_DATASETS = UPLOADS | {FromPython.key: FromPython}
