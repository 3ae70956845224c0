"""A file's bytes as text, workbook sheets or R objects, within the size limits."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd
from bs4 import UnicodeDammit
from python_calamine import CalamineWorkbook

from ppc_core.errors import InputError
from ppc_core.language.categories import level_name
from ppc_core.language.evaluation import unknown
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS, MAX_UNPACKED_BYTES

WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
R_FILES = ("rda", "rdata", "rds")
TEXT_FILES = ("csv", "tsv", "txt")
UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


@dataclass(frozen=True, repr=False)
class File:
    name: str
    content: bytes

    @classmethod
    def open(cls, source: "Source") -> "File":
        """From a path, or from an open binary file such as an upload."""
        if isinstance(source, File):
            file = source
        elif isinstance(source, str | os.PathLike):
            try:
                with Path(source).open("rb") as stream:
                    file = cls(Path(source).name, stream.read(MAX_FILE_BYTES + 1))
            except OSError as error:
                raise InputError(f"Cannot open {str(source)[:200]}: {error.strerror}.") from None
        else:
            content = source.read(MAX_FILE_BYTES + 1)
            name = Path(str(getattr(source, "name", "the file"))).name
            file = cls(name, content.encode() if isinstance(content, str) else content)
        if len(file.content) > MAX_FILE_BYTES:
            raise InputError(f"{file.name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        if not file.content.strip():
            raise InputError(f"{file.name} is empty.")
        return file

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def __repr__(self) -> str:
        return f"File({self.name!r}, {self.digest})"

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2].lower()

    @contextmanager
    def read_as(self, form: str) -> Iterator[None]:
        """Libraries fail on damaged files in many ways; each becomes a message."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self.name} cannot be read as {form}: {str(error).strip()[:200]}") from error

    def require_unpacked(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise InputError(f"{self.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")

    def text(self) -> str:
        # Tries the encodings in order. Statistical guessers misread some short UTF-8 files.
        text = UnicodeDammit(self.content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if not text or "\0" in text:
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
        return text

    def _workbook(self) -> CalamineWorkbook:
        if zipfile.is_zipfile(io.BytesIO(self.content)):
            archive = zipfile.ZipFile(io.BytesIO(self.content))
            self.require_unpacked(sum(member.file_size for member in archive.infolist()))
            for name in archive.namelist():
                # A sheet is loaded as a full rectangle, so one far-off cell could exhaust the memory.
                with archive.open(name) as member:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d+)"', member.read(4096))
                columns = sum(26**at * (code - 64) for at, code in enumerate(corner[1][::-1])) if corner else 0
                if corner and columns * int(corner[2]) > MAX_SHEET_CELLS:
                    raise InputError(
                        f"A sheet of {self.name} reaches to cell {(corner[1] + corner[2]).decode()}, beyond the limit "
                        f"of {MAX_SHEET_CELLS:,} cells. Copy the table to a new workbook."
                    )
        return CalamineWorkbook.from_filelike(io.BytesIO(self.content))

    def sheet_names(self) -> list[str]:
        with self.read_as("a workbook"):
            return self._workbook().sheet_names

    def sheet(self, name: str) -> pd.DataFrame:
        """Every cell as text, indexed by row number."""
        if name not in (names := self.sheet_names()):
            raise unknown("sheet", name, names)
        with self.read_as("a workbook"):
            rows = self._workbook().get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
        return pd.DataFrame([list(map(level_name, row)) for row in rows], index=range(1, len(rows) + 1), dtype="str")

    def r_objects(self) -> dict[str, Any]:
        import rdata  # slow to import, and seldom needed

        with self.read_as("an R data file"), warnings.catch_warnings(action="ignore"):
            content = self.content
            if unpack := UNPACKERS.get(content[:2]):
                content = unpack(io.BytesIO(content)).read(MAX_UNPACKED_BYTES + 1)
                self.require_unpacked(len(content))
            found = rdata.conversion.convert(rdata.parser.parse_data(content), default_encoding="utf-8")
            return {str(name): value for name, value in found.items()} if content[:2] == b"RD" else {self.name: found}


Source = str | os.PathLike[str] | File | IO[Any]
