"""Questions put to a model, with their answers."""
