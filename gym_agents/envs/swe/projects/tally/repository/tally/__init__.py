"""Shared bills, in whole cents."""
