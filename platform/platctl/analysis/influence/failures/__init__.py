"""What raises the chance that a test misses its limits."""
