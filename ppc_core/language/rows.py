"""Where in its file each row of a table came from."""

from dataclasses import dataclass
from typing import Self

from ppc_core.arrays import Array


@dataclass(frozen=True, eq=False, repr=False)
class RowNames(str):
    """`numbers[i]` is the file's own number for the row with index label i. `unit` is "line" or "row".

    It lives in `table.attrs["rows"]`. pandas copies and compares attrs in most operations, so a copy is the object
    itself and equality is identity. Arrow and Parquet write attrs as JSON, so it is also a string: its unit.
    """

    numbers: Array
    unit: str
    sheet: str = ""

    def __new__(cls, numbers: Array, unit: str, sheet: str = "") -> Self:
        return super().__new__(cls, unit)

    def __reduce__(self) -> tuple[type, tuple[Array, str, str]]:
        return RowNames, (self.numbers, self.unit, self.sheet)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__
