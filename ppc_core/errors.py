"""The one exception that users' input can raise."""

from collections.abc import Iterable
from types import UnionType

MOST_LISTED = 12


class InputError(ValueError):
    """Bad input. The message names the value, row or column, and the way out."""


def require(value: object, kind: type | UnionType, need: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{need}, not a {type(value).__name__}.")


def require_distinct(columns: Iterable[object]) -> None:
    seen = set()
    for name in columns:
        if name in seen:
            raise InputError(f"Two columns are called {name}. Rename one.")
        seen.add(name)


def listing(items: Iterable[object], most: int = MOST_LISTED) -> str:
    """Join items for a message, cutting a long list short."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
