"""From a project to its results, and what they mean."""
