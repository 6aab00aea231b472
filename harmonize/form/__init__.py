"""A piece's sections: as its markers name them, or lettered from its repeats."""
