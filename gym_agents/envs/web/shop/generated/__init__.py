"""The catalogue and the goals that are made up when no files are given."""
