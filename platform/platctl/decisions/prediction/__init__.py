"""From a table or a stored heat to stored predictions."""
