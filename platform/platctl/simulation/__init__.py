"""A simulated spring-steel plant whose true influences are known."""
