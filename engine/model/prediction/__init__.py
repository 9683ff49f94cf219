"""Using a fit: forecasts from the features, and a feature from the target."""
