"""Controls and figures beside the pictures."""
