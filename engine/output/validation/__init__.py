"""Tables and words for errors on rows that a fit has not seen."""
