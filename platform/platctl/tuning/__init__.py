"""Searching for a recipe's best settings, in as many processes as there are cores."""
