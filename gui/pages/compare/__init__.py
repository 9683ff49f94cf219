"""The pages of Compare."""
