"""The quality engineer's questions, which need no model."""
