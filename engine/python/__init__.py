"""What `import planefit` offers, apart from the window."""
