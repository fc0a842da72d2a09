"""Reward terms that a stage adds to the environment's own."""
