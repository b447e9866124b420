"""What the plant recorded, and what its grades must meet."""
