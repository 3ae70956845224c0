"""A script and the files that it reads, as one zip."""

import io
import time
from collections.abc import Callable, Mapping
from zipfile import ZIP_DEFLATED, ZipFile

from ppc_core.batches import in_parts

BYTES_AT_ONCE = 2**21
FASTEST = 1  # of the levels of compression
READABLE = 0o100644 << 16  # the mode of an ordinary file, where a zip keeps it


def bundle(name: str, script: str, files: Mapping[str, Callable[[], bytes]]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=FASTEST) as archive:
        for each, make in {**files, name: script.encode}.items():
            content = make()
            with archive.open(each, "w") as file:
                for part in in_parts(len(content), 1, BYTES_AT_ONCE):
                    file.write(content[part])
            entry = archive.getinfo(each)  # as the zip's directory will list it
            entry.date_time, entry.external_attr = time.localtime()[:6], READABLE
    return buffer.getvalue()
