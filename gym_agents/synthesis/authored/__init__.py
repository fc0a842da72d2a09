"""Worlds, tools and tasks that a person wrote, and `synth gate`, which proves them."""
