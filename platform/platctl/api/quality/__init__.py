"""The quality engineer's questions."""
