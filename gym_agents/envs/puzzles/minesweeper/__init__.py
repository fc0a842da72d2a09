"""Minesweeper that never needs a guess."""
