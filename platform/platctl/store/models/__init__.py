"""Frozen datasets, trained models and searches for their settings."""
