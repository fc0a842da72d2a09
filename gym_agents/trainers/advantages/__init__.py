"""Advantage estimators: pure functions from groups of episodes to values by turn or token."""
