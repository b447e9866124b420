"""A plant's database tables as sheets: whole, or the heats that have changed."""
