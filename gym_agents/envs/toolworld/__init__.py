"""Database-backed tool worlds, graded by net row changes."""
