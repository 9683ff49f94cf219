"""The tables of the fit, its coefficients, its tests and its resamples."""
