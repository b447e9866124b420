"""The charts, each defined once for the page and for a file of its own."""
