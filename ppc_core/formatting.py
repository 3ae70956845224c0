"""Numbers as people read them."""

import math
from collections.abc import Sequence
from os.path import commonprefix

LARGEST_WRITTEN_OUT = 1e9


def number(value: float, spread: float = 0.0) -> str:
    """Three significant digits, or as many more as tell apart values `spread` apart."""
    if not math.isfinite(value):
        return "undefined" if math.isnan(value) else "∞" if value > 0 else "−∞"
    digits = 3
    if value and 0 < spread < math.inf:
        digits = min(12, max(3, math.ceil(math.log10(abs(value)) - math.log10(spread) + 1.15)))
    whole = 10 ** (digits - 1) <= abs(value) < LARGEST_WRITTEN_OUT
    keep_zeros = "#" * bool(value % 1 and 1e-4 < abs(value) < 10 ** (digits - 1) - 0.5)
    return (f"{value:,.0f}" if whole else f"{value + 0.0:{keep_zeros},.{digits}g}").replace("-", "−")


def with_units(text: str, units: str) -> str:
    return f"{text} {units}".strip()


def sentences(*parts: str) -> str:
    """Joins those that are not blank."""
    return " ".join(filter(None, parts))


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def sum_in_parts(parts: Sequence[float]) -> tuple[str, list[str]]:
    """A total and its positive parts, rounded so that the printed parts add up to the printed total."""
    total = math.fsum(parts)
    if not total < LARGEST_WRITTEN_OUT:
        return number(total), [number(part) for part in parts]
    decimals = 0 if total >= 1000 else 1 if total >= 10 else 2
    exact = [part * 10**decimals for part in parts]
    units = [math.floor(each) for each in exact]
    whole = round(round(total, decimals + 6) * 10**decimals)  # the order of adding must not tip it
    by_remainder = sorted(range(len(parts)), key=lambda at: units[at] - exact[at])
    for at in by_remainder[: whole - sum(units)]:
        units[at] += 1
    total_text, *texts = (f"{each / 10**decimals:,.{decimals}f}" for each in (whole, *units))
    return total_text, texts


def shortened(names: Sequence[str], most: int) -> list[str]:
    """Long names lose their middle. Those that then look alike show where they differ, or else get numbers."""
    head = most // 2
    short = [name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}" for name in names]
    apart = list(short)
    for at, name in enumerate(names):
        alike = {other for other, its_short in zip(names, short, strict=True) if its_short == short[at]}
        if len(alike) > 1:
            rest = name[commonprefix(list(alike)).rfind(" ") + 1 :]  # noqa: RUF071
            apart[at] = f"…{rest}" if len(rest) < most else f"…{rest[: most - 2]}…"
    if len(set(apart)) < len(set(names)):
        return [f"{at}. {name}" for at, name in enumerate(short, 1)]
    return apart
