"""Training: recipes, advantages and token rows, which need no torch, and the local trainer."""
