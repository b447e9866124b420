"""Assemble -> screen -> split -> select -> freeze."""
