"""The values in a link, checked."""

from collections.abc import Collection, Mapping
from typing import TypeVar

Number = TypeVar("Number", int, float)


class Query:
    """A value that makes no sense gives way to the default, and leaves a complaint to show."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = {key: value for key, value in values.items() if value != ""}
        self.complaints: dict[str, str] = {}

    def text(self, key: str, default: str = "") -> str:
        return self.values.get(key, default)

    def complain(self, key: str, used: object) -> None:
        self.complaints[key] = (
            f"The link asks for {key} = {self.values[key][:60]}, which is not on offer. Using {used}."
        )

    def choice(self, key: str, options: Collection[str], default: str | None = None) -> str:
        default = next(iter(options)) if default is None else default
        if key in self.values and self.values[key] not in options:
            self.complain(key, default or "the default")
            return default
        return self.text(key, default)

    def number(self, key: str, default: Number, least: float, most: float) -> Number:
        try:
            value = type(default)(self.values.get(key, default))
            if least <= value <= most:
                return value
        except ValueError:
            pass
        self.complain(key, default)
        return default
