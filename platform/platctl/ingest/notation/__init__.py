"""How people write numbers, times, durations, keys and headers."""
