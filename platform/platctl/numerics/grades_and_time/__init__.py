"""What the heats of a grade, and neighbours in time, have in common."""
