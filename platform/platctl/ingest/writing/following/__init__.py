"""Keeping the store equal to a mapping's source, as rows change and vanish there."""
