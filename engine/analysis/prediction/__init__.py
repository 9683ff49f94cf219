"""The rows that a model is asked about: those with a blank target, or those of a second file."""
