"""Makes a world from a database of the user's own."""
