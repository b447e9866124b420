"""Seeing and editing the limits, prices and formulas."""
