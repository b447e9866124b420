"""Searching many series of heats for what has moved, with few false alarms."""
