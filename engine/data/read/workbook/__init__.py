"""Spreadsheets into grids of cells."""
