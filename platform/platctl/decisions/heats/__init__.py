"""The stored heats as a list, and all that is known of one."""
