"""Which work must leave the window's thread, and working results out ahead in another."""

QUICK_CELLS = 50_000


def is_quick(cells: int) -> bool:
    """Whether work on about this many cells, of a table or a matrix, may run in the window's thread."""
    return cells <= QUICK_CELLS


def precompute(owner: object, *results: str) -> None:
    """Work out the cached properties of these names in this thread, so that another finds them ready."""
    for name in results:
        getattr(owner, name)
