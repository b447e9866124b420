"""Operating windows: the widest box of values in which every heat has a stated chance."""
