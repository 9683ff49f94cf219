"""Text files into grids of cells."""
