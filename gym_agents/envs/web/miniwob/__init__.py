"""The MiniWoB++ tasks, on the pages of the `miniwob` package."""
