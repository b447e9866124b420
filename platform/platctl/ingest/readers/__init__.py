"""From a file's bytes or a database's rows to a sheet of cells."""
