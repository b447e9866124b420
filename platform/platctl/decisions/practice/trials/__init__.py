"""Plant trials: planning one, assigning its heats, and analysing their results."""
