"""The record of each load, and of what each source holds."""
