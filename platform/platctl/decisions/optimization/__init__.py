"""From a question about aims to stored proposals."""
