"""How far a prediction may be off, and where it does not hold."""
