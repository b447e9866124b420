"""From cells to checked values."""
