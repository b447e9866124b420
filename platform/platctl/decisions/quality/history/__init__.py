"""The screened tests and heats that every question of quality starts from."""
