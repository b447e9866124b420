"""Small simulated plants with the habits of real ones, and a known truth."""
