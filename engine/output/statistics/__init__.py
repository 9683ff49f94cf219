"""The tables of coefficients and of tests, and the table of models for a paper."""
