"""Data made from a known truth, and refits of resampled rows."""
