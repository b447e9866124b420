"""The weekly review, capability, control charts and sources of scatter."""
