"""Proposals, trials, windows and ladle trim."""
