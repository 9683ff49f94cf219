"""What the scene draws, and what dragging in it changes."""
