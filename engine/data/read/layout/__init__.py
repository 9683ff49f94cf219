"""Finding the table in a grid of cells: its header, its names and its rows."""
