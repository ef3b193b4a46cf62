"""Learning rules, and how they explore."""
