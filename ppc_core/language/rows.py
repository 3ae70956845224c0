"""Where in its file each row of a table came from."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from ppc_core.arrays import Array

FIRST_ROWS, FIRST_COLUMNS = 200, 10


@dataclass(frozen=True, eq=False, repr=False)
class RowNames(str):
    """`numbers[i]` is the file's own number for the row with index label i. `unit` is "line" or "row".

    It lives in `table.attrs["rows"]`. pandas copies and compares attrs in most operations, so a copy is the object
    itself and equality is identity. Arrow and Parquet write attrs as JSON, so it is also a string: its unit.
    """

    numbers: Array
    unit: str
    sheet: str
    witness: pd.Series  # the table's most varied column, as it was read

    @classmethod
    def of(cls, table: pd.DataFrame, numbers: Array, unit: str, sheet: str = "") -> Self:
        most_varied = table.iloc[:FIRST_ROWS, :FIRST_COLUMNS].nunique().idxmax()
        return cls(numbers, unit, sheet, table[most_varied])

    def still_name(self, table: pd.DataFrame) -> bool:
        """attrs outlast a new index, as from reset_index, under which the numbers would name other rows."""
        if self.witness.name not in table or not table.index.isin(self.witness.index).all():
            return False
        return pd.api.types.is_integer_dtype(table.index) and table[self.witness.name].equals(self.witness[table.index])

    def __new__(cls, numbers: Array, unit: str, sheet: str, witness: pd.Series) -> Self:
        return super().__new__(cls, unit)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return RowNames, (self.numbers, self.unit, self.sheet, self.witness)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__
