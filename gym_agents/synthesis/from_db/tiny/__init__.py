"""A world of one look-up and a few changes, for very small models."""
