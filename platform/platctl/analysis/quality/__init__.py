"""Capability, control charts, sources of scatter and changes, from arrays of results."""
