"""Coaches choose what a step practises and what it is told. See docs/curricula.md and docs/experience.md."""
