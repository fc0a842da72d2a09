"""Turns a Python project with tests into tasks for `SWE-v0`, by putting bugs into it."""
