"""The 2D plots."""
