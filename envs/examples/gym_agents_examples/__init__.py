"""Two small environments to copy: one for a single agent, and one game."""
