"""The versions of the limits, prices and formulas."""
