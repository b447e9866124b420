"""Step 2: corrupt values are blanked, and unusable samples are excluded."""
