"""How far each grade keeps from its limits. `table.capability_of` is the way in."""
