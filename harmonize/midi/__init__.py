"""Standard MIDI files in and out. NumPy only."""
