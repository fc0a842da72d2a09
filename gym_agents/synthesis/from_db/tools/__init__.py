"""Works out what a database's tables mean, and gives them tools."""
