"""A stored proposal on its way through the plant: signed, adopted and checked."""
