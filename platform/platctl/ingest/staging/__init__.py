"""A whole source is checked and set aside in batches of heats, before the store is touched."""
