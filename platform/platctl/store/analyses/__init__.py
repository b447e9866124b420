"""Questions, with their answers."""
