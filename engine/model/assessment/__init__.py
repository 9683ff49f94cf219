"""How well a model of yes or no, or of counts, fits its rows."""
