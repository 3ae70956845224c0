"""A file's bytes, within the size limits."""

import hashlib
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from bs4 import UnicodeDammit

from ppc_core.errors import InputError
from ppc_core.lazy import lazy
from ppc_core.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES
from ppc_core.progress import report_progress

TEXT_FILES = ("csv", "tsv", "txt", "dat")
WORKBOOKS = ("xlsx", "xlsm", "xls", "ods")
R_FILES = ("rda", "rdata", "rds")
STATA_FILES, SPSS_FILES, PARQUET_FILES = ("dta",), ("sav", "zsav"), ("parquet",)
STORED_TABLES = (*R_FILES, *STATA_FILES, *SPSS_FILES, *PARQUET_FILES)
TABLE_FILES = (*TEXT_FILES, *WORKBOOKS, *STORED_TABLES)
REASON_CHARACTERS = 200
LINE_END = re.compile(r"\r\n?|\n")
PIECE_CHARACTERS = 500_000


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
            raise InputError(f"{file.label} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
        if not file.content or file.content.isspace():
            raise InputError(f"{file.name} is empty.")
        return file

    @lazy
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def __repr__(self) -> str:
        return f"File({self.name!r}, {self.digest})"

    @property
    def label(self) -> str:
        """What the user knows it as."""
        return self.name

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
            reason = str(error).strip()[:REASON_CHARACTERS] or "it is damaged, or in another format."
            raise InputError(f"{self.name} cannot be read as {form}: {reason}") from error

    def require_unpacked(self, size: int) -> None:
        if size > MAX_UNPACKED_BYTES:
            raise InputError(f"{self.name} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")

    def text(self) -> str:
        # Tries the encodings in order. Statistical guessers misread some short UTF-8 files.
        text = UnicodeDammit(self.content, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if not text or "\0" in text:
            raise InputError(f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8.")
        return text


class TableInMemory(File):
    """A DataFrame from Python. Only an exported script knows it by a file's name."""

    @property
    def label(self) -> str:
        return "Your DataFrame"

    def __repr__(self) -> str:
        return f"TableInMemory({self.digest})"


def lines_of(text: str) -> Iterator[str]:
    """Ending in \\n, whatever ended them. A piece at a time, since StringIO takes four bytes for each character."""
    start = 0
    while start < len(text):
        report_progress(start / len(text), "Reading lines")
        line_end = LINE_END.search(text, start + PIECE_CHARACTERS)
        end = line_end.end() if line_end else len(text)
        yield from io.StringIO(text[start:end], newline=None)
        start = end


Source = str | os.PathLike[str] | File | IO[Any]
