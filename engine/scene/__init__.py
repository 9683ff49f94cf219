"""What the scene draws, and what touching it does."""
