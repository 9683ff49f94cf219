"""Reading tables, fitting and descending, without Qt. Keyword names follow the command line's options."""

from engine.api import descend, fit, read_table
from engine.data.table import Table

__all__ = ["Table", "descend", "fit", "read_table"]
