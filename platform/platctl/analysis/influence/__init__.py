"""Which parameters matter: the paper's swing, two second opinions, and what-if curves."""
