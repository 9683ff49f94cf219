"""The report on A4 pages."""
