"""Will it pass? Predictions, their intervals and the chance of meeting the limits."""
