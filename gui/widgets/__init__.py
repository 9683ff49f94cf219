"""Controls that know nothing of the open project."""
