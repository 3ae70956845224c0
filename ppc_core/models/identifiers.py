"""Columns of whole numbers that only name rows or groups."""

import re

import pandas as pd

ID_NAME = re.compile(r"(^|[\W_])(id|no|nr|index|row|rownames|case|obs|subject|patient|unnamed)($|[\W_\d])", re.I)
CAMEL_ID = re.compile(r"[a-z](Id|ID)$")
TIME_NAME = re.compile(r"year|month|week|day|date|time|trial|hour|^t$", re.I)
GROUP_NAME = re.compile("site|school|class|clinic|cent(re|er)|hospital|group|batch|block|county|region|code", re.I)
DENSE = 0.8


def is_named_like_id(name: str) -> bool:
    return bool(ID_NAME.search(name) or CAMEL_ID.search(name))


def is_id(name: str, values: pd.Series) -> bool:
    """By its name, or by numbering the rows without being a time."""
    is_numbering = values.is_monotonic_increasing or values.max() - values.min() + 1 == len(values)
    return is_named_like_id(name) or (values.is_unique and is_numbering and not TIME_NAME.search(name))


def may_be_codes(name: str, values: pd.Series) -> bool:
    """Of groups: by its name, by groups of one size, or by counting from 0 or 1 with few gaps."""
    sizes = values.value_counts()
    counts_up = values.min() in (0, 1) and len(sizes) > DENSE * values.max()
    return bool(GROUP_NAME.search(name) or sizes.nunique() == 1 or counts_up)
