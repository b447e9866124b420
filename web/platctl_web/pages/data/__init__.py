"""From an uploaded file to a load, and back."""
