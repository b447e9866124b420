"""The computations behind windows, ladle trim, trials and measured savings."""
