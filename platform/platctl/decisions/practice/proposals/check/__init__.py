"""Whether the plant followed an adopted proposal, and what came of it."""
