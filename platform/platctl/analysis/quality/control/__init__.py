"""Control charts: centres and limits from reference heats, and the signals of all heats."""
