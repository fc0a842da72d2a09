"""Training with verl 0.9.1. See docs/verl.md."""
