"""Attributes computed on first use."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """Like functools.cached_property, but it takes no lock.

    In Python 3.11 that one holds a single lock for all instances while it computes. A visitor who waits inside it
    blocks every other visitor, for good if one of them has what the first is waiting for. Two threads may compute a
    lazy attribute at once, so it must give the same value each time.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self.compute.__name__, self.compute(instance))
