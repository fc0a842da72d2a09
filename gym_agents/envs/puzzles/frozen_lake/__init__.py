"""FrozenLake: cross the ice between its holes."""
