"""Places where an agent's commands run apart from the host."""
