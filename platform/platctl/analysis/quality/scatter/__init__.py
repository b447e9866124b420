"""How a property's scatter divides among its sources, and among a model's inputs."""
