"""From a stored heat or sample to its stored explanation."""
