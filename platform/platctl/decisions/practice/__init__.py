"""From an aim to plant practice: windows, ladle trim, trials, and proposals that were adopted."""
