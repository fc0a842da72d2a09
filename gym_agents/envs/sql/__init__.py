"""Questions that are answered by a query on a database."""
