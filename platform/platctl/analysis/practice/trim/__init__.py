"""The additions that a ladle needs: the mass balance, and the search for the cheapest."""
