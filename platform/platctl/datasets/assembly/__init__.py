"""Step 1: heats, billets, measurements and lab results become one wide matrix."""
