"""Long work in parts, which bound its memory and let it report its progress."""

from collections.abc import Iterator

from ppc_core.progress import repeat_progress


def slices(count: int, at_once: int) -> Iterator[slice]:
    """They cover `count` items in order, with a report of progress between them."""
    for start in range(0, count, max(at_once, 1)):
        repeat_progress()
        yield slice(start, start + max(at_once, 1))
