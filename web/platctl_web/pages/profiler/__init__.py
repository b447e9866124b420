"""Curves that follow every setting."""
