"""Dates as equally spaced periods: their frequency and numbers, totals by period, and public holidays."""
