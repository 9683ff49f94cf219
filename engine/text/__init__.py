"""Numbers, lists and tables of results as people read them, in their language."""
