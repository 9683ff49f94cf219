"""What is said of a suggested model: sentences, the table of its steps, and its JSON."""
