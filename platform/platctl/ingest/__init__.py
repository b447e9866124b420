"""Source -> cells -> checked values -> one load."""
