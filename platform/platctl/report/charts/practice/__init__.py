"""Pictures for plant practice."""
