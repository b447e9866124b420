"""How each kind of result reads in a terminal."""
