"""Screening every property and parameter for a change, and what each change may cost."""
