"""Numbers as people read them."""

import math


def number(value: float, spread: float = 0.0) -> str:
    """Three significant digits, or as many more as tell apart values `spread` apart."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    digits = 3
    if value and 0 < spread < math.inf:
        digits = min(12, max(3, math.ceil(math.log10(abs(value)) - math.log10(spread) + 1.15)))
    whole = 10 ** (digits - 1) <= abs(value) < 1e9
    keep_zeros = "#" * bool(value % 1 and 1e-4 < abs(value) < 10 ** (digits - 1) - 0.5)
    return (f"{value:,.0f}" if whole else f"{value + 0.0:{keep_zeros},.{digits}g}").replace("-", "−")


def with_units(text: str, units: str) -> str:
    return f"{text} {units}".strip()


def sentences(*parts: str) -> str:
    """Joins those that are not blank."""
    return " ".join(filter(None, parts))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
