"""The tabs beside the pictures, each put together from panels and plots."""
