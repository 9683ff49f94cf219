"""Least squares from one pass over the rows."""
