"""Tables, connections, bulk reads and writes, and schema upgrades."""
