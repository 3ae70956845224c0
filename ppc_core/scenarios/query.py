"""The values in a link, checked."""

from collections.abc import Collection, Mapping

from ppc_core.scenarios.fields import Choice, Field, Number


class Query:
    """A value that makes no sense gives way to the default, and leaves a complaint to show."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = {key: value for key, value in values.items() if value != ""}
        self.complaints: dict[Field, str] = {}

    def text(self, field: Field, default: str = "") -> str:
        return self.values.get(field.key, default)

    def complain(self, field: Field, used: object) -> None:
        asked = f"{field.key} = {self.text(field)[:60]}"
        self.complaints[field] = f"The link asks for {asked}, which is not on offer. Using {used}."

    def choice(self, field: Choice, options: Collection[str] = (), default: str | None = None) -> str:
        options = options or field.options
        chosen = self.preference(field, options, default)
        if self.text(field, chosen) != chosen:
            self.complain(field, chosen or "the default")
        return chosen

    def preference(self, field: Choice, options: Collection[str], default: str | None = None) -> str:
        """For options that come and go as other controls change, so that a missing one is no fault of the link."""
        if self.text(field) and self.text(field) in options:
            return self.text(field)
        return next(iter(options)) if default is None else default

    def number(
        self, field: Number, default: float | None = None, least: float | None = None, most: float | None = None
    ) -> float:
        """The arguments replace the field's own, where those depend on the data."""
        default = field.default if default is None else default
        try:
            value = type(default)(self.text(field) or default)
            if (field.least if least is None else least) <= value <= (field.most if most is None else most):
                return value
        except ValueError:
            pass
        self.complain(field, default)
        return default

    def whole(
        self, field: Number, default: int | None = None, least: int | None = None, most: int | None = None
    ) -> int:
        return int(self.number(field, default, least, most))
