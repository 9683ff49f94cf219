"""The generator's sliders, and the plots of many samples."""
