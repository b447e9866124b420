"""What each column is: from a flat table's headers, a mapping, or a draft of one."""
