"""From checked values to one load: compare, merge, write and undo."""
