"""What several layers compute."""
