"""Opens each kind of source, and reads its declarations and a sample of its rows."""
