"""The local trainer: torch, transformers and peft, on a CPU or one GPU."""
