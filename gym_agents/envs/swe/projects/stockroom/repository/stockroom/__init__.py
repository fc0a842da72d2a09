"""Keeps stock in batches that expire."""
