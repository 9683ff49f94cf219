"""Blocks of cells to and from the clipboard."""
