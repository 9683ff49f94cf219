"""Reading tables, fitting and descending, without Qt. These names are internal; `engine.python` has the public ones."""

from engine.data.table import Table
from engine.from_options import descend, fit, read_table

__all__ = ["Table", "descend", "fit", "read_table"]
