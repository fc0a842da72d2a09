"""Household tasks: one engine, which plays ALFWorld's game files and generated games."""
