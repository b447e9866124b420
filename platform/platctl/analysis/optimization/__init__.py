"""What should we aim for? The search for the best settings that meet every limit."""
