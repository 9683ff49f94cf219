"""The report: what it says, and the blocks that it says it in."""
