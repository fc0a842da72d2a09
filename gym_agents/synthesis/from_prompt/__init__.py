"""Worlds that a model proposes as data, and that the gate proves."""
