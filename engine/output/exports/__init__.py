"""Results as data files."""
