"""Books a room within one day."""
