"""Suggesting a model: which columns may be taken, the search over their terms, and its validation."""
