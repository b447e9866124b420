"""Proving that stored numbers come from the stored model, and the model from its data."""
