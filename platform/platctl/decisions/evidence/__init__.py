"""What stands behind a number: the model, its samples, and the rows that they came from."""
