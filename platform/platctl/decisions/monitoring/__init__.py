"""Trying models on lab results that they did not learn from."""
