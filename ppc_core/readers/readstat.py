"""A program that reads a Stata or SPSS file from standard input, and writes a pickle to standard output.

ReadStat, the C library behind pyreadstat, can crash on a damaged file. In a process of its own, it cannot take the
server with it. Arguments: "dta" or "sav", and the most rows and cells to read.
"""

import io
import pickle
import sys
from typing import Any

import pyreadstat


def read(content: bytes, form: str, most_rows: int, most_cells: int) -> tuple[Any, ...]:
    """The table, its value labels, its levels of measurement, and whether it is complete."""
    reader: Any = pyreadstat.read_dta if form == "dta" else pyreadstat.read_sav
    _, about = reader(io.BytesIO(content), metadataonly=True)
    most_rows = min(most_rows, most_cells // about.number_columns)
    table, about = reader(io.BytesIO(content), row_limit=most_rows + 1)
    return table, about.variable_value_labels, about.variable_measure, len(table) <= most_rows


if __name__ == "__main__":
    try:
        result = read(sys.stdin.buffer.read(), sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    except Exception as error:
        sys.exit(str(error))
    pickle.dump(result, sys.stdout.buffer)
