"""Proposes tasks about a database's own rows."""
