"""Step 5: the dataset is kept in the store, as the model saw it."""
