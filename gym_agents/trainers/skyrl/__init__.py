"""Training in SkyRL. See docs/skyrl.md."""
