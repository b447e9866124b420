"""Step 3: some heats are held out."""
