"""The browser layer: one shared Chromium, and a `Tab` for each environment."""
