"""A script and the files that it reads, as one zip."""

import io
import time
from collections.abc import Callable, Mapping
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

FASTEST = 1  # of the levels of compression
READABLE = 0o100644 << 16  # the mode of an ordinary file, where a zip keeps it


def bundle(name: str, script: str, files: Mapping[str, Callable[[], bytes]]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for each, make in {**files, name: script.encode}.items():
            entry = ZipInfo(each, time.localtime()[:6])
            entry.external_attr = READABLE
            archive.writestr(entry, make(), ZIP_DEFLATED, FASTEST)
    return buffer.getvalue()
