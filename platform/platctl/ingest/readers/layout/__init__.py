"""Where the table lies among a file's lines, and which of them are data."""
