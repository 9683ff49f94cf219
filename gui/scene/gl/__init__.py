"""The OpenGL calls."""
