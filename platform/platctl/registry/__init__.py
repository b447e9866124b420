"""Model records, and the Predictor that runs a stored model."""
