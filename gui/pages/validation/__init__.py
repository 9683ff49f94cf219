"""Pages of errors on rows that a fit has not seen."""
