"""Putting the questions of influence to a stored model: rankings and what-if curves."""
