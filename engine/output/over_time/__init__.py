"""A forecast over time in words, tables and the points of its plots."""
