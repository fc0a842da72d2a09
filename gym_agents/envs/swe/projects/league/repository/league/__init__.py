"""Fixtures and tables for a small league."""
