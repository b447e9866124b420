"""What needs attention, and each heat's own page."""
