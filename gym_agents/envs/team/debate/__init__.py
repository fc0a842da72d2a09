"""Debaters argue over each action of a single-agent environment."""
