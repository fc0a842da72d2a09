"""Web sites in a real browser."""
