"""Joins the store and the analyses: which model, which rows, which limits."""
