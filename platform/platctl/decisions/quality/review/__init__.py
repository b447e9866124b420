"""The weekly review: what has changed, what has failed, and what is weak for good."""
