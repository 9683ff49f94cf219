"""The Predict view's curves, on which the user sets the features and reads the forecast."""
