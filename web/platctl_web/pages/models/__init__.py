"""Training models, and choosing among them."""
