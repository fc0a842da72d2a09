"""Runs GEM's and TextArena's games in a child process.

These packages seed the global random generators, print, configure logging and download word lists. In a
process of their own, none of that reaches the caller, and the hash seed can be fixed.
"""
