"""Iterative ways to the same estimates, step by step."""
