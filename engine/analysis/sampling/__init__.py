"""Fitting again and again: to new samples of made-up data, or to resamples of the rows."""
