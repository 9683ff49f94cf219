"""Regression over time."""
