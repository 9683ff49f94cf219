"""Reading tables, fitting and descending, without Qt. Keyword names follow the command line's options."""

from engine.data.table import Table
from engine.requests import descend, fit, read_table

__all__ = ["Table", "descend", "fit", "read_table"]
