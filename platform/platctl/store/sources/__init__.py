"""Reading a plant's own databases, without ever writing to them."""
