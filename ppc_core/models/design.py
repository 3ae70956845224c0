"""What stays fixed between replicates."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ppc_core.arrays import Array
from ppc_core.models.restating import Restatement
from ppc_core.models.support import Support


@dataclass(frozen=True, eq=False)
class Design:
    """The other columns, and what checks and plots may know about the outcome."""

    data: pd.DataFrame
    name: str = "y"
    units: Mapping[str, str] = field(default_factory=dict)  # by column, the outcome included
    kind: Support = Support.REAL
    predictors: tuple[str, ...] = ()  # the columns to offer first
    groups: tuple[str, ...] = ()  # columns that label groups, even if they hold numbers
    dates: tuple[str, ...] = ()  # columns that count days since 1970
    trials: Array | None = None  # of a binomial outcome
    # Columns that only restate the outcome. They are never offered; the exact ones are computed from each replicate.
    restated: Mapping[str, Restatement | None] = field(default_factory=dict)
    modelled: bool = True  # False where replicates came without their parameters

    @property
    def discrete(self) -> bool:
        return self.kind.is_discrete

    @property
    def label(self) -> str:
        return self.axis_label(self.name)

    def axis_label(self, name: str) -> str:
        return f"{name} ({self.units[name]})" if self.units.get(name) else name
