"""The chart of a model over time."""
