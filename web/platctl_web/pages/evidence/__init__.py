"""Influences and accuracy, down to the source rows."""
