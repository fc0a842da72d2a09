"""Scouts pool private links to find one place."""
