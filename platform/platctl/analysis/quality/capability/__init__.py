"""How far results keep from their limits, and how sure that is."""
