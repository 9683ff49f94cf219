"""The lesson panel, and what a lesson does to the rest of the window."""
