"""From a question about ranges to a stored operating window."""
