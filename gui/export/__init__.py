"""Saving results: reports, animations, scripts and data."""
