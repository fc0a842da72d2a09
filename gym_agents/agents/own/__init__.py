"""A user's own function or class as an agent: asked turn by turn, or in charge of its loop."""
