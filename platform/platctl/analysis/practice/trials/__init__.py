"""Plant trials: which heats to make, what they can show, and what they showed."""
