"""The kinds of finding, and how they bear on each other."""

from enum import StrEnum


class Kind(StrEnum):
    OMITTED = "omitted"
    CURVE = "curve"
    INTERACTION = "interaction"
    GROUPS = "groups"
    SLOPES = "slopes"
    UNEQUAL_SPREAD = "unequal_spread"
    AUTOCORRELATION = "autocorrelation"
    HEAVY_TAILS = "heavy_tails"
    SKEW = "skew"
    TWO_PEAKS = "two_peaks"
    OVERDISPERSION = "overdispersion"
    UNDERDISPERSION = "underdispersion"
    EXTRA_ZEROS = "extra_zeros"

    def __repr__(self) -> str:
        return repr(self.value)


OF_THE_MEAN = {Kind.OMITTED, Kind.CURVE, Kind.INTERACTION, Kind.GROUPS, Kind.SLOPES, Kind.AUTOCORRELATION}
# Each of these says that the family is wrong, and so turns the others' checks red too.
OF_THE_FAMILY = {
    *(Kind.HEAVY_TAILS, Kind.SKEW, Kind.TWO_PEAKS),
    *(Kind.OVERDISPERSION, Kind.UNDERDISPERSION, Kind.EXTRA_ZEROS),
}
SEARCHED = {
    Kind.OMITTED: "columns that the model leaves out",
    Kind.CURVE: "curves",
    Kind.INTERACTION: "interactions",
    Kind.GROUPS: "differences between groups",
    Kind.SLOPES: "slopes that differ between groups",
    Kind.UNEQUAL_SPREAD: "unequal spread",
    Kind.AUTOCORRELATION: "autocorrelation",
    Kind.HEAVY_TAILS: "heavy tails",
    Kind.SKEW: "skew",
    Kind.TWO_PEAKS: "two peaks",
    Kind.OVERDISPERSION: "too much spread",
    Kind.UNDERDISPERSION: "too little spread",
    Kind.EXTRA_ZEROS: "extra zeros",
}
