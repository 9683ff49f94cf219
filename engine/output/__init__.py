"""Results in forms for people and for other programs: tables, JSON, the report, scripts and formulas."""
