"""What the search knows of a flaw that it found."""

from dataclasses import dataclass

from ppc_core.checks.groups import lies_along_axis
from ppc_core.diagnosis.candidates import BY_GROUP
from ppc_core.diagnosis.kinds import Kind
from ppc_core.models.regression import Regression
from ppc_core.replicates import ModelReplicates, Replicates


@dataclass(frozen=True, eq=False, repr=False)
class Flaw:
    """`p_value` allows for the whole search. `size` is in multiples of `noise`, a typical row's sd.

    `direction` is its sign, `form` that of its probe, and `level` the category that shows it, where there are such.
    """

    kind: Kind
    columns: tuple[str, ...]
    p_value: float
    size: float
    noise: float
    direction: float
    form: str
    level: str
    replicates: Replicates

    def is_number(self, name: str) -> bool:
        """Whether this column lies along an axis, rather than naming groups."""
        values, is_grouping = self.replicates.design.data[name], name == self.columns[-1] and self.is_of_groups
        return not is_grouping and lies_along_axis(values.dropna())

    @property
    def is_of_groups(self) -> bool:
        return self.kind in (Kind.GROUPS, Kind.SLOPES) or self.form == BY_GROUP

    @property
    def hidden_by(self) -> str:
        """The model's grouping within which the columns never vary, if any. Its fitted effects stand in for them."""
        design = self.replicates.design
        if self.kind not in (Kind.OMITTED, Kind.CURVE, Kind.INTERACTION) or not regression_of(self.replicates):
            return ""
        for name in design.groups:
            if design.data.groupby(name, observed=True)[list(self.columns)].nunique().to_numpy().max() <= 1:
                return name
        return ""


def regression_of(replicates: Replicates) -> Regression | None:
    """Their model, if it has a formula to search and to mend."""
    model = replicates.model if isinstance(replicates, ModelReplicates) else None
    return model if isinstance(model, Regression) else None
