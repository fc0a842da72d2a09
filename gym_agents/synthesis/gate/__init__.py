"""Proves tasks before they are kept: right play is paid, wrong play is not, and invariants hold."""
