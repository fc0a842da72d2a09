"""Small environments to copy: one for a single agent, a game, and a workflow."""
