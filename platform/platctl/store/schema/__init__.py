"""Creating, upgrading and backing up a store."""
