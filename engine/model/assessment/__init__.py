"""Figures that judge a fit: tests of whole features, deviances, the ranking of yes and no, and breaks over time."""
