"""Long work in parts, which bound its memory and let it report its progress."""

from collections.abc import Iterator

from ppc_core.progress import repeat_progress

PART_CELLS = 2**17  # a few arrays of this size fit the processor's cache


def slices(count: int, at_once: int) -> Iterator[slice]:
    """They cover `count` items in order, with a report of progress between them."""
    for start in range(0, count, max(at_once, 1)):
        repeat_progress()
        yield slice(start, min(start + max(at_once, 1), count))


def in_parts(count: int, cells_each: int, most_cells: int = PART_CELLS) -> Iterator[slice]:
    """`slices` of an array's rows or columns."""
    return slices(count, most_cells // max(cells_each, 1))
