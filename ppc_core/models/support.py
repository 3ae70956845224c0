"""The values that an outcome can take."""

from enum import StrEnum

import numpy as np

from ppc_core.arrays import Array


class Support(StrEnum):
    REAL = "real"
    POSITIVE = "positive"
    NON_NEGATIVE = "non-negative"  # positive measurements and exact zeros
    PROPORTION = "proportion"  # between 0 and 1, without the ends
    COUNT = "count"
    BINARY = "binary"
    ORDINAL = "ordinal"  # coded 1 to K, like the next
    CATEGORICAL = "categorical"

    @classmethod
    def of(cls, values: Array) -> "Support":
        """The one that these numbers suggest, where no model says."""
        values = values[np.isfinite(values)]
        if np.isin(values, (0, 1)).all():
            return cls.BINARY
        if (values >= 0).all() and (values == np.round(values)).all():
            return cls.COUNT
        return cls.POSITIVE if (values > 0).all() else cls.REAL

    @property
    def has_categories(self) -> bool:
        return self in (Support.ORDINAL, Support.CATEGORICAL)

    @property
    def is_discrete(self) -> bool:
        return self in (Support.COUNT, Support.BINARY) or self.has_categories
