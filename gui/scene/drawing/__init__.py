"""Adding, moving and deleting points in the scene."""
