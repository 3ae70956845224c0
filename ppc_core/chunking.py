"""Work on a large array, cut into parts that fit the processor's cache and let progress be heard between them."""

from collections.abc import Iterator

from ppc_core.progress import with_progress

PART_CELLS = 2**17


def in_parts(count: int, cells_each: int, stage: str, most_cells: int = PART_CELLS) -> Iterator[slice]:
    """Slices of `count` rows or columns, with a report before each."""
    step = max(1, most_cells // max(1, cells_each))
    return with_progress([slice(start, min(start + step, count)) for start in range(0, count, step)], stage)
