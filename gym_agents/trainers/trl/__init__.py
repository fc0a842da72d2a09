"""Training in TRL's `GRPOTrainer`. See docs/trl.md."""
