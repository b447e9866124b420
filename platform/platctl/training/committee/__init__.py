"""The default recipe: gated networks and a Gaussian process, blended."""
