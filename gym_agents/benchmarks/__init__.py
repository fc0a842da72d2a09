"""Checks environments, benchmarks agents, and reports on both."""
