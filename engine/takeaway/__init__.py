"""Results in forms that other programs take: tables, a formula, scripts and the report."""
