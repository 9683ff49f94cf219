"""The formulas of computed columns and of the filter."""
