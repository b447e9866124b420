"""Step 4: the plant's parameters are reduced to a model's inputs."""
