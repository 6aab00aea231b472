"""Keys, chords and their names. Pure: no I/O, no NumPy, no torch."""
