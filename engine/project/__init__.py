"""The user's work: the project, its edits, and its files."""
