"""The one exception that users' input can raise."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the value, row or column, and the way out."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items for a message, cutting a long list short."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
