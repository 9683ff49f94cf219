"""Reading tables, fitting and descending, without Qt. These names are internal; `engine.python` has the public ones."""

from engine.api import descend, fit, read_table
from engine.data.table import Table

__all__ = ["Table", "descend", "fit", "read_table"]
